format: jb-book
root: book/welcome
parts:
  - caption: Chapters
    numbered: 1
    chapters:
      - file: book/compounding
      - file: book/scale-by-inputs
      - file: book/last-layer
      - file: book/wander
      - file: book/way-back
      - file: book/training
      - file: book/convolutions
      - file: book/transformers
      - file: book/own-model
      - file: book/first-steps
      - file: book/trained-weights
      - file: book/clinic
      - file: book/any-activation
      - file: book/stability
  - caption: Assignments
    chapters:
      - file: exercises/01-signal-spread/signal_spread
      - file: exercises/02-simulation/simulation
      - file: exercises/03-gradient-spread/gradient_spread
      - file: exercises/06-convolution/convolution
      - file: exercises/07-pytorch/pytorch
      - file: exercises/08-widths/widths
      - file: exercises/09-clinic/clinic
      - file: exercises/04-gain/gain
      - file: exercises/05-stability/stability
  - caption: Reference
    chapters:
      - file: book/which-init
      - file: book/notation
      - file: book/teaching
      - file: book/bibliography
