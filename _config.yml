# Jupyter Book's settings. docs/site.md explains the site and its extension, book/_ext/booksite.

# These three reach the site, the PDF and the handout.
title: How Weights Should Start
author: ""
html:
  baseurl: ""   # The site's address, such as https://example.org/weights/

copyright: ""

# Only the pages of _toc.yml are read, so nothing in solutions/ can become a page or a search hit.
only_build_toc_files: true
exclude_patterns:
  - ".*"
  - "**/node_modules"
  - autograder
  - benchmarks
  - dist
  - docs
  - grading
  - initlab
  - sample-class
  - solutions
  - tests

execute:
  # Inline execution keeps the kernel alive while a page is read, which {eval} needs.
  execute_notebooks: inline
  eval_regex: "(?s).+"
  exclude_patterns: ["exercises/*/*.ipynb"]
  raise_on_error: true
  stderr_output: warn
  timeout: 600

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    booksite: book/_ext
  config:
    # Jupyter Book's own list, less Thebe, whose script throws an error on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx_exercise
      - sphinxcontrib.bibtex
      - booksite
    # How many assignments the site shows, from the first: a number, or all.
    booksite_assignments_shown: all

    language: en
    bibtex_bibfiles: [book/references.bib]
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    mathjax3_config:
      # The menu's other renderers are not shipped. Screen readers still get MathML.
      options: {enableMenu: false}

    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [[book.js, {defer: defer}]]
    html_favicon: book/_static/favicon.svg
    html_context: {default_mode: auto}
    html_show_copyright: false
    html_use_index: false
    html_theme_options:
      home_page_in_toc: true
      search_bar_text: Search the book
      use_download_button: false
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      footer_content_items: [extra-footer.html]
      extra_footer: Part of initlab, free to use and adapt under the MIT licence.
