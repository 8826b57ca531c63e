version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layers, highest first. Each rule keeps one layer from being imported
      # by any folder below it. Tests may import anything.
      rules:
        demo:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/bench, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/demo, desc: it is in a higher layer }
        app:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/app, desc: it is in a higher layer }
        api:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/web/api, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/config, desc: it is in a higher layer }
        nightly:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/nightly, desc: it is in a higher layer }
        olap:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/olap, desc: it is in a higher layer }
        selection:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap,selection}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/selection, desc: it is in a higher layer }
        loaders:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap,selection,widetable,chpush,espush}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/widetable, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/chpush, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/espush, desc: it is in a higher layer }
        rule:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap,selection,widetable,chpush,espush,rule}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/rule, desc: it is in a higher layer }
        metadata:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap,selection,widetable,chpush,espush,rule,internal/generation,internal/meta}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/generation, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/meta, desc: it is in a higher layer }
        tags:
          files:
            - "!$test"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/app,web/api,internal/config,internal/nightly,olap,selection,widetable,chpush,espush,rule,internal/generation,internal/meta,tags}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/tags, desc: it is in a higher layer }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/assort-dev/assort

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
