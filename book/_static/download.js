// A site that was built without its address cannot write it into the chapters' notebooks. The page
// knows where it is, so it fills in the library's address as the notebook is downloaded.
"use strict";

if (location.protocol !== "file:") {
  const [notebook, library] = document.querySelectorAll(".chapter-download a[download]");
  // The line as it stands inside the notebook's JSON.
  const line = (url) => JSON.stringify(`LIBRARY_URL = ${JSON.stringify(url)}`).slice(1, -1);

  notebook.addEventListener("click", async (event) => {
    event.preventDefault();
    const link = Object.assign(document.createElement("a"), { href: notebook.href, download: notebook.pathname.split("/").pop() });
    const response = await fetch(notebook.href).catch(() => null);
    if (response?.ok) {
      const text = (await response.text()).replace(line(""), () => line(library.href));
      link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    }
    link.click();
  });
}
