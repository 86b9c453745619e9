# The page's targets. Only these need Node.js, and web-test needs chromium on PATH or in CHROMIUM.
.PHONY: web web-verify web-lint web-test web-soak

WEB_ASSETS := pkg/gateway/assets
WEB_MODULES := web/node_modules/.package-lock.json

$(WEB_MODULES): web/package.json web/package-lock.json
	cd web && npm ci

WEB_TYPES := web/src/api/schema.ts
web_types = go run ./hack/openapi | node web/types.mjs

web: $(WEB_MODULES) ## Rebuild the page's types and embedded assets
	$(web_types) >$(WEB_TYPES)
	cd web && node build.mjs ../$(WEB_ASSETS)

web-verify: $(WEB_MODULES) ## Check that the types match the API, and the embedded assets web/
	@$(web_types) | cmp -s - $(WEB_TYPES) || { echo "$(WEB_TYPES) is out of date: run make web"; exit 1; }
	@built=$$(mktemp -d) && trap 'rm -rf "$$built"' EXIT && (cd web && node build.mjs "$$built") && \
		{ diff -rq "$$built" $(WEB_ASSETS) || { echo "$(WEB_ASSETS) is out of date: run make web"; exit 1; }; }

web-lint: $(WEB_MODULES) ## Lint and type-check the page
	cd web && npx --no -- biome ci --colors=off --error-on-warnings . && npx --no -- tsc

web-test: tools build $(WEB_MODULES) ## Drive the page in Chromium against a local control plane
	go run ./test/browser web/node_modules/.bin/playwright test --config web --grep-invert @soak $(ARGS)

web-soak: tools build $(WEB_MODULES) ## Drive the page with a hundred clusters
	go run ./test/browser web/node_modules/.bin/playwright test --config web --grep @soak $(ARGS)
