// The search page. MiniSearch scores each section, and a page ranks by the sum of its sections.
"use strict";

{
  const WORD = /([\p{L}\p{N}_]+)/u;
  const SECTIONS_SHOWN = 3;
  // An assignment repeats its chapter's words, and it is the chapter that explains them.
  const ASSIGNMENT_WEIGHT = 0.4;
  // Both the book and the query are respelt, so a word that these rules mangle still finds itself.
  const RESPELLINGS = [
    [/(?<=...[iy])s(?=e[drs]?$|ers$|ing$|ation|able$)/, "z"],
    [/(?<=...)our/, "or"],
    [/(?<=..[tb])re(?=s?$)/, "er"],
    [/(?<=..[tb])r(?=ed$|ing$)/, "er"],
    [/ll(?=ed$|ing$)/, "l"],
    [/(?<=...)ence(?=s?$)/, "ense"],
    [/ogue/, "og"],
    [/^grey/, "gray"],
    [/^artefact/, "artifact"],
    [/^χ$/, "chi"],
    [/^σ$/, "sigma"],
  ];

  // Names that code writes as one word, and the book as two.
  const JOINED = /\b(batch|layer|warm|fine|fan|pre|post)_?(norm|up|tun(?:e|ing)|in|out)(?:[123]d)?\b/gi;

  const stemmer = new Stemmer();
  const words = (text) => text.split(WORD).filter((_, at) => at % 2);
  /** So that "kaiming" finds kaiming_normal_. */
  const withParts = (word) => (word.includes("_") ? [word, ...word.split("_")] : [word]);
  const term = (word) => {
    const plain = word.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
    if (stopwords.includes(plain) || /^[a-z]?$/.test(plain)) return null;
    return stemmer.stemWord(RESPELLINGS.reduce((spelt, rule) => spelt.replace(...rule), plain));
  };
  const prose = (html) => html.replace(/<[^>]*>|&\w+;/g, " ");

  const sections = Object.values(SEARCHED_PAGES).flatMap((page) =>
    page.sections.map((section, at) => ({ ...section, page, url: at ? `${page.url}#${section.id}` : page.url })),
  );
  const index = new MiniSearch({
    fields: ["title", "heading", "text", "names"],
    tokenize: (text) => words(prose(text)).flatMap(withParts),
    processTerm: term,
    searchOptions: { tokenize: words, combineWith: "AND", boost: { title: 1.5, heading: 2, names: 0.3 } },
  });
  index.addAll(
    sections.map(({ page, heading, sentences, names }, id) => ({ id, title: page.sections[0].heading, heading, names, text: sentences.join(" ") })),
  );

  /** Each page's hits, best first. Unfinished and misspelt words are tried only if nothing else is found. */
  const search = (typed) => {
    const query = typed.replace(JOINED, "$1 $2");
    const exact = index.search(query);
    const hits = exact.length ? exact : index.search(query, { prefix: true, fuzzy: (word) => word.length > 4 && 0.2 });
    const pages = new Map();
    for (const hit of hits) {
      const { page } = sections[hit.id];
      const found = pages.get(page) ?? pages.set(page, { page, hits: [], score: 0 }).get(page);
      found.hits.push(hit);
      found.score += hit.score * (page.isAssignment ? ASSIGNMENT_WEIGHT : 1);
    }
    return { isExact: exact.length > 0, pages: [...pages.values()].sort((a, b) => b.score - a.score) };
  };

  const isMatch = (word, terms) => withParts(word).some((part) => terms.includes(term(part)));

  /** An element that holds this HTML from the index, with each whole word that matched marked. */
  const marked = (tag, html, terms, properties = {}) => {
    const element = Object.assign(document.createElement(tag), { innerHTML: html }, properties);
    for (const text of [...element.childNodes].filter((node) => node instanceof Text)) {
      const pieces = text.data.split(WORD).map((piece, at) =>
        at % 2 && isMatch(piece, terms) ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece,
      );
      text.replaceWith(...pieces);
    }
    return element;
  };

  /** The first sentence with the most of the words sought, or else the names in the code that matched. */
  const snippet = ({ sentences, names }, terms) => {
    const counts = sentences.map((sentence) => terms.filter((one) => words(prose(sentence)).some((word) => isMatch(word, [one]))).length);
    const most = Math.max(0, ...counts);
    const inCode = words(names).filter((name) => isMatch(name, terms));
    if (!most && inCode.length) return `In the code: ${inCode.join(", ")}`;
    return sentences[counts.indexOf(most)] ?? "";
  };

  const result = ({ page, hits }) => {
    const item = document.createElement("li");
    const [opening] = page.sections;
    item.appendChild(document.createElement("h2")).append(marked("a", opening.heading, hits[0].terms, { href: page.url }));
    const isOpening = ({ id }) => sections[id].url === page.url;
    for (const hit of hits.slice(0, SECTIONS_SHOWN).sort((a, b) => isOpening(b) - isOpening(a))) {
      const section = sections[hit.id];
      if (!isOpening(hit)) item.append(marked("a", section.heading, hit.terms, { href: section.url }));
      item.append(marked("p", snippet(section, hit.terms), hit.terms));
    }
    return item;
  };

  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  const field = document.querySelector(".bd-search-container input");
  field.value = query;
  field.focus();
  if (query) {
    const { isExact, pages } = search(query);
    const count = pages.length === 1 ? "1 page has" : `${pages.length || "No"} pages have`;
    document.querySelector(".search-summary").textContent = `${count} ${isExact || !pages.length ? "" : "something like "}“${query}”.`;
    document.querySelector("#search-results ol").append(...pages.map(result));
  }
}
