# Puts site/ on GitHub Pages. In the repository's settings, under Pages, set Source to GitHub Actions.
name: Deploy the site

on:
  push:
    branches: [{{ branch | tojson }}]
  workflow_dispatch:

concurrency: site

jobs:
  deploy:
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      contents: read
      id-token: write
      pages: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - uses: actions/deploy-pages@v4
