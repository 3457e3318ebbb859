BIN := node_modules/.bin
VSCE := $(BIN)/vsce package --no-dependencies --allow-missing-repository --no-rewrite-relative-links --out calva-bd.vsix

.PHONY: build test lint generate run e2e bench watch inspect vsix vsix-pre-release

build: node_modules/.package-lock.json
	$(BIN)/tsx esbuild.config.ts

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --include=dev --loglevel=error >&2
	@touch $@

lint: node_modules/.package-lock.json
	$(BIN)/prettier --log-level warn --check .
	$(BIN)/eslint .
	$(BIN)/tsc

test: build lint
	$(BIN)/vitest run --project main

# Rewrites what comes from the tool and setting definitions: parts of package.json, docs/tools.md, docs/settings.md.
generate: node_modules/.package-lock.json
	$(BIN)/vitest run --project main test/generated.test.ts --update

run: build
	@$(BIN)/tsx test/demo/run.ts

inspect: build
	@$(BIN)/tsx test/demo/inspect.ts

e2e: vsix
	$(BIN)/vitest run --project e2e

bench: build
	@$(BIN)/tsx test/bench/main.ts $(ONLY)

watch: build
	trap 'kill $$!' EXIT; $(BIN)/tsx esbuild.config.ts --watch & $(BIN)/vitest --project main

vsix: build
	$(VSCE)

vsix-pre-release: build
	$(VSCE) --pre-release
