// JupyterLab runs the command that is named on a clicked element of a cell's HTML output: here, the notice above.
function runCommand(el, command) {
  const notice = el.closest(".jp-OutputArea")?.querySelector(".alert") ?? el;
  const link = document.createElement("span");
  link.dataset.commandlinkerCommand = command;
  notice.append(link);
  link.click();
  link.remove();
}

function render({ model, el }) {
  el.innerHTML = `<button class="jupyter-button mod-warning" style="width: auto">Take the correction</button> <span></span>`;
  const button = el.querySelector("button");
  const status = el.querySelector("span");

  button.onclick = () => {
    button.disabled = true;
    status.textContent = "Waiting for the kernel…";
    model.send("pressed");
  };
  model.on("msg:custom", (message) => {
    if (!button.disabled) return; // another view of this notice was pressed
    if (message.next === "save") {
      status.textContent = "Saving…";
      runCommand(el, "docmanager:save");
      model.send("saving");
    } else if (message.next === "reload") {
      if (message.remarks.length) alert(message.remarks.join("\n\n"));
      runCommand(el, "docmanager:reload");
      el.textContent = "You have the correction. If you do not see it, choose File ▸ Reload Notebook from Disk.";
    } else {
      status.textContent = message.why;
      button.disabled = false;
    }
  });
}

export default { render };
