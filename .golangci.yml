version: "2"
run:
  build-tags: [integration]
linters:
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, intrange, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [cancelled]
formatters:
  enable: [gofmt]
