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
      # by any folder below it. Tests, and the packages named …test that serve them, may import anything.
      rules:
        demo:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/bench, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/demo, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/scaffold, desc: it is in a higher layer }
        app:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/app, desc: it is in a higher layer }
        api:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/web/api, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/config, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/doctor, desc: it is in a higher layer }
        nightly:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/nightly, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/backup, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/fleet, desc: it is in a higher layer }
        pool:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/ingest, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/pool, desc: it is in a higher layer }
        snapshot:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/snapshot, desc: it is in a higher layer }
        olap:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/olap, desc: it is in a higher layer }
        selection:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/selection, desc: it is in a higher layer }
        live:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection,live}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/live, desc: it is in a higher layer }
        loaders:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection,live,widetable,chpush,espush}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/widetable, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/chpush, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/espush, desc: it is in a higher layer }
        rule:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection,live,widetable,chpush,espush,rule}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/rule, desc: it is in a higher layer }
        metadata:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection,live,widetable,chpush,espush,rule,internal/generation,internal/meta,internal/copies}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/internal/generation, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/meta, desc: it is in a higher layer }
            - { pkg: github.com/assort-dev/assort/internal/copies, desc: it is in a higher layer }
        tags:
          files:
            - "!$test"
            - "!**/*test/**"
            - "!${config-path}/{cmd/assort,internal/bench,internal/demo,internal/scaffold,internal/app,web/api,internal/config,internal/doctor,internal/nightly,internal/backup,internal/fleet,ingest,pool,snapshot,olap,selection,live,widetable,chpush,espush,rule,internal/generation,internal/meta,internal/copies,tags}/**"
          deny:
            - { pkg: github.com/assort-dev/assort/tags, desc: it is in a higher layer }
  exclusions:
    presets:
      - std-error-handling
    # Exceptions go here and not in comments. A finding that the linter has cached
    # names the file of the checkout that made it, whose comments may be gone.
    rules:
      - path: (chpush/spread|ingest/status|internal/clickhouse/holdback|internal/meta/claim|live/tend)\.go
        linters: [nilerr]
      - path: internal/webhook/post\.go
        linters: [gosec]
        text: G115
      - path: live/updatefile/updatefile\.go
        linters: [unparam]
      - path: selection/(similar/similar|target/target)\.go
        linters: [revive]
        text: Request by other packages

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
