# "make snapshot" builds all of this into dist/. Nothing here uploads anything.
version: 2
project_name: kamend

before:
  hooks:
    - make completions

builds:
  - main: ./cmd/kamend
    # The Makefile sets SMALL_GOFLAGS and SMALL_LDFLAGS.
    env: [CGO_ENABLED=0, "GOFLAGS={{ .Env.SMALL_GOFLAGS }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["{{ .Env.SMALL_LDFLAGS }} -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*
      - {src: bin/completions/*, dst: completions, strip_parent: true}
      # A script, not a link: it works wherever kubectl-amend is, also under krew.
      - {src: packaging/kubectl_complete-amend, dst: completions, strip_parent: true, info: {mode: 0755}}

checksum:
  name_template: checksums.txt

# krew links the binary as kubectl-amend, the name under which it is a plugin.
krews:
  - name: amend
    skip_upload: true
    homepage: https://github.com/kamend/kamend
    url_template: "https://github.com/kamend/kamend/releases/download/{{ .Tag }}/{{ .ArtifactName }}"
    repository: {owner: kamend, name: kamend}
    short_description: Edit live objects, and review before pushing
    description: |
      Opens an object in your editor with the clutter stripped, and shows what
      each way of pushing it would do. The cluster changes by exactly what the
      diff showed, or you are told why not before anything is written.
    caveats: |
      For kubectl to complete "kubectl amend", link the plugin under a second name:
        ln -s kubectl-amend "${KREW_ROOT:-$HOME/.krew}/bin/kubectl_complete-amend"

release:
  disable: true

changelog:
  disable: true
