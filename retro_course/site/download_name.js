// JupyterLite names a download by its whole path, and the grader would take that for a student called "work".
document.addEventListener("click", (event) => {
  const link = event.target.closest?.("a[download]");
  if (link) link.download = link.download.split("/").pop();
});
