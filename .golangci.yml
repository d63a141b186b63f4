version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, ginkgolinter, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/onsi/gomega/gstruct]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Ginkgo and Gomega are made to be dot-imported.
      - path: _test\.go
        linters: [revive]
        text: dot-imports
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
