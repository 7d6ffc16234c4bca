// Lays the site's pages out as one document for paper, inside the page that is open.
// It returns the bookmarks, each as {title, id, sections}.
async ({ title, author, address, root, pages }) => {
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const link = (id, ...words) => element("a", { href: `#${id}` }, ...words);
  // print_pdf.py fills these in, once it has seen where the pages break.
  const pageOf = (id) => element("span", { className: "page-of", title: id }, "000");
  const idOf = ({ href }) => href.slice(root.length).replace("#", "--").replace(/\W/g, "-");

  const read = ({ url, html }) => {
    const article = new DOMParser().parseFromString(html, "text/html").querySelector(".bd-article");
    const chapter = element("div", { className: "printed-chapter" }, ...article.children);
    for (const unwanted of chapter.querySelectorAll("script, .headerlink, .toctree-wrapper")) unwanted.remove();
    for (const named of chapter.querySelectorAll("[id]")) named.id = idOf(new URL(`#${named.id}`, url));
    chapter.id = idOf(new URL(url));
    for (const image of chapter.querySelectorAll("img")) image.src = new URL(image.getAttribute("src"), url);
    for (const anchor of chapter.querySelectorAll("a[href]")) anchor.href = new URL(anchor.getAttribute("href"), url);
    return chapter;
  };

  /** Folded code with an output only draws it. Other folded code defines what the text goes on to use. */
  const unfold = (chapter) => {
    for (const fold of chapter.querySelectorAll("details.hide")) {
      const cell = fold.closest(".cell");
      if (cell.matches(".given-checker") || cell.querySelector(".cell_output")) fold.remove();
      else fold.replaceWith(...fold.querySelectorAll(".cell_input"));
    }
    for (const box of chapter.querySelectorAll("details")) box.open = true;
    for (const box of chapter.querySelectorAll(".dropdown")) box.classList.remove("dropdown");
    const note = "This is the text of a notebook, less the checker's code. To do it, open it on the book's site or in Jupyter.";
    chapter.querySelector(".assignment-download")?.replaceWith(element("p", { className: "printed-note" }, note));
  };

  /** A link to a file that is not printed goes to the site, or else keeps only its words. */
  const linkWithin = (book) => {
    for (const anchor of book.querySelectorAll(`a[href^="${root}"]`)) {
      const id = idOf(new URL(anchor.href));
      if (book.querySelector(`[id="${id}"]`)) anchor.href = `#${id}`;
      else if (address) anchor.href = address.replace(/\/?$/, "/") + anchor.href.slice(root.length);
      else anchor.replaceWith(...anchor.childNodes);
    }
  };

  const moveAnswers = (book) => {
    const answers = [...book.querySelectorAll(".solution")];
    for (const answer of answers) {
      const back = answer.querySelector(".admonition-title a");
      const question = book.querySelector(`[id="${back.hash.slice(1)}"]`);
      back.append(", page ", pageOf(question.id));
      question.append(element("p", { className: "printed-note" }, link(answer.id, "Answer on page ", pageOf(answer.id))));
    }
    const heading = element("h1", {}, "Answers");
    if (answers.length) book.append(element("div", { className: "printed-chapter", id: "answers" }, heading, ...answers));
  };

  const bookmark = (heading, { id }) => ({ title: heading.textContent.replace(/\\[()]|\\/g, ""), id });
  const bookmarks = (book) =>
    [...book.children].map((chapter) => ({
      ...bookmark(chapter.querySelector("h1"), chapter),
      sections: [...chapter.querySelectorAll("section[id] > h2")].map((heading) => bookmark(heading, heading.parentElement)),
    }));

  const cover = (marks) =>
    element(
      "div",
      { className: "printed-cover" },
      element("h1", {}, title),
      ...[author, address].filter(Boolean).map((credit) => element("p", {}, credit)),
      element("nav", {}, ...marks.map((mark) => link(mark.id, element("span", {}, mark.title), pageOf(mark.id)))),
      // Chromium notes where an element lands only if something links to it.
      element("div", { hidden: true }, ...marks.flatMap((mark) => mark.sections.map(({ id }) => link(id)))),
    );

  const book = element("div", {}, ...pages.map(read));
  [...book.children].forEach(unfold);
  linkWithin(book);
  moveAnswers(book);
  const marks = bookmarks(book);

  await window.MathJax?.startup?.promise;
  document.querySelector(".bd-article").replaceChildren(cover(marks), book);
  await window.MathJax?.typesetPromise?.();
  await Promise.all([...document.querySelectorAll(".bd-article img")].map((image) => image.decode()));
  await document.fonts.ready;
  return marks;
}
