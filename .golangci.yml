version: "2"
linters:
  # No unconvert: conversions of products are what forbids fused multiply-add.
  default: standard
  enable: [containedctx, copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, unparam, usetesting, wastedassign]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
