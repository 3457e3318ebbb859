BIN := node_modules/.bin
VSCE := $(BIN)/vsce package --no-dependencies --allow-missing-repository --no-rewrite-relative-links --out calva-bd.vsix

.PHONY: build test lint generate run e2e bench differential watch inspect vsix vsix-pre-release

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
	$(BIN)/esbuild bin/dev/generate.ts --bundle --platform=node --packages=external --log-level=warning \
	  --loader:.clj=text --loader:.cljc=text --loader:.cljs=text --outfile=.cache/generate.js
	node .cache/generate.js

run: build
	@$(BIN)/tsx bin/dev/demo.ts

inspect: build
	@$(BIN)/tsx bin/dev/inspect.ts

e2e: vsix
	$(BIN)/vitest run --project e2e

bench: build
	@$(BIN)/tsx test/bench/main.ts $(ONLY)

differential: build
	@$(BIN)/tsx test/reload/differential/main.ts $(PROJECT) $(ON) $(SEED) $(EDITS)

watch: build
	trap 'kill $$!' EXIT; $(BIN)/tsx esbuild.config.ts --watch & $(BIN)/vitest --project main

vsix: build
	$(VSCE)

vsix-pre-release: build
	$(VSCE) --pre-release
