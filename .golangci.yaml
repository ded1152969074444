version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # ST1005 wants errors in lower case; ours are sentences for the user.
      checks: [all, -ST1005, -ST1003, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way: cmd -> tui -> views, keymap. All may use kubeops.
      rules:
        kubeops:
          files: ["**/kubeops/**"]
          deny:
            - {pkg: github.com/kamend/kamend/cmd, desc: kubeops knows no terminal}
            - {pkg: github.com/kamend/kamend/tui, desc: kubeops knows no terminal}
            - {pkg: github.com/kamend/kamend/views, desc: kubeops knows no terminal}
            - {pkg: github.com/kamend/kamend/keymap, desc: kubeops knows no terminal}
        keymap:
          files: ["**/keymap/**"]
          deny:
            - {pkg: github.com/kamend/kamend/cmd, desc: imports run one way}
            - {pkg: github.com/kamend/kamend/tui, desc: imports run one way}
            - {pkg: github.com/kamend/kamend/views, desc: imports run one way}
        views:
          files: ["**/views/**"]
          deny:
            - {pkg: github.com/kamend/kamend/cmd, desc: imports run one way}
            - {pkg: github.com/kamend/kamend/tui, desc: imports run one way}
        product:
          files: ["!$test", "!**/kubeops/sandbox/**", "!**/cmd/sandbox/**", "!**/cmd/internal/**", "!**/cmd/bench/**", "!**/cmd/screenshot/**"]
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the sandbox may link it}
            - {pkg: github.com/kamend/kamend/kubeops/sandbox, desc: it is for tests and the demo}
        fakes:
          deny:
            - {pkg: k8s.io/client-go/dynamic/fake, desc: test against the real server with sandboxtest}
            - {pkg: k8s.io/client-go/kubernetes/fake, desc: test against the real server with sandboxtest}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
