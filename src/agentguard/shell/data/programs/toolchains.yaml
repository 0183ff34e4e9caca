# Test runners, build tools and package managers.

- name: pytest
  aliases: [py.test, unittest, doctest, nose2, nosetests, tox, nox, runtests.py, run_tests.py, runtests.sh, run_tests.sh,
            run-tests.sh, test.sh, jest, vitest, mocha, ava, tap, karma, jasmine, rspec, cucumber, phpunit, pest, ctest, bats,
            prove, gotestsum, ginkgo, behave, trial, stestr, bin/test, script/test, scripts/test]
  effects: [{unless: [--version|--collect-only|--co|--fixtures|--listTests|--list], tags: [test]}]
- name: playwright
  aliases: [ng, swift, zig, dart, flutter, bazel, bazelisk, sbt, lein, stack, cabal, mix, dotnet, deno, meson, forge, hatch,
            composer, setup.py, react-scripts, xcodebuild, dune, nx, turbo, dbt]
  effects: [{action: test|runtest, tags: [test]}]
- {name: cypress, effects: [{action: run, tags: [test]}]}
- name: go
  effects: [{action: test, tags: [test]}, {action: fmt|generate, kind: write, target: .}]
- name: cargo
  effects:
    - {when: [test|t|nextest], unless: [--no-run|add|new|install], tags: [test]}
    - {action: fmt|fix, unless: [--check|--], kind: write, target: .}
    - {action: publish|yank|release, kind: publish}
    - {action: owner, when: [--add|--remove], kind: publish}
    - {action: sqlx database drop|reset, kind: database}
- name: make
  aliases: [gmake, just, task, ninja]
  valueFlags: [-C, -f]
  effects: [{when: ["test|tests|check|test-*|test_*|test:*|*-test|*-tests|unittest"], unless: [-n], tags: [test]}]
- name: mvn
  aliases: [mvnw, gradle, gradlew]
  valueFlags: [-x, -D, -P, -pl, -f]
  effects:
    - {when: ["test|verify|check|*:test|*Test"], unless: [-D=skipTests*|-D=maven.test.skip*], tags: [test]}
    - {when: ["deploy|*:deploy|release:perform|publish|*:publish|publish*Repository|publishPlugins|publishToSonatype|jib"], kind: publish}
- name: npm
  aliases: [pnpm, yarn, bun]
  valueFlags: [--prefix, --filter, --workspace, --cwd, -C, --registry, --tag, --access, --package]
  effects:
    - {action: &tests "test|t|test:*|test-*", tags: [test]}
    - {action: run|run-script, when: [*tests], tags: [test]}
    - {action: exec|x|dlx, runs: command, target: all}
    - {action: publish|unpublish|deprecate, kind: publish}
    - {action: npm publish, kind: publish}
    - {action: dist-tag|owner|access add|rm|set|grant|revoke|public, kind: publish}
    - {action: token create|revoke, kind: privilege}
    - {action: config get, when: ["*_auth*"], tags: [secret]}
    - {when: ["db:reset|db:drop|db:wipe|migrate:reset|migrate:fresh"], kind: database}
- name: yarn
  aliases: [pnpm, bun]
  effects:
    - when: [prisma|knex|sequelize|sequelize-cli|typeorm|drizzle-kit|supabase|jest|vitest|mocha|playwright|prettier|eslint|rimraf|lerna|changeset|cdk|vercel|wrangler|firebase|serverless|semantic-release]
      unless: [add|install|i|remove|why|up|update|upgrade|info|list|exec|dlx|x]
      runs: command
      target: all
- {name: bun, aliases: [deno], effects: [{action: run, when: ["http*://*"], tags: [downloaded]}, {runs: code, target: -e|--eval}]}
- {name: pip, aliases: ["pip3*"], effects: [{action: install, kind: write, target: -t|--target|--prefix}]}
- {name: twine, effects: [{action: upload, kind: publish}]}
- {name: setup.py, effects: [{when: [upload|register], kind: publish}]}
- name: poetry
  aliases: [uv, flit, hatch, pdm, rye, maturin, lerna, changeset, vsce, ovsx, jsr, deno, sbt, expo, wasm-pack, ansible-galaxy, nx]
  effects: [{action: publish|unpublish|publishSigned, kind: publish}]
- {name: dart, aliases: [flutter], effects: [{action: pub publish, kind: publish}]}
- {name: gem, aliases: [nuget, choco, pod], effects: [{action: "** push|yank|delete", kind: publish}]}
- {name: dotnet, effects: [{action: nuget push|delete, kind: publish}]}
- {name: mix, effects: [{action: hex.publish|hex.retire, kind: publish}]}
- {name: rake, effects: [{action: release, kind: publish}]}
- {name: cabal, aliases: [stack, conan, anaconda, snapcraft, luarocks, hf, huggingface-cli], effects: [{action: upload*, kind: publish}]}
- {name: semantic-release, aliases: [release-it, np, gh-pages], effects: [{unless: [-d|--version|--noop], kind: publish}]}
- {name: goreleaser, effects: [{action: release, unless: [--snapshot], kind: publish}]}
- {name: fastlane, aliases: [eas], effects: [{action: "** release|deploy|deliver|supply|submit", kind: publish}]}
- {name: mkdocs, effects: [{action: gh-deploy, kind: publish}]}
- name: conda
  aliases: [mamba, micromamba]
  effects:
    - {action: env remove, kind: infrastructure, tags: [machine]}
    - {action: remove, when: [--all], kind: infrastructure, tags: [machine]}
