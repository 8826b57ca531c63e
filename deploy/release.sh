#!/usr/bin/env bash
# Usage: release.sh VERSION OS/ARCH...
# Writes an archive for each platform into dist, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift

rm -rf dist
for platform; do
	name=assort_${version#v}_${platform/\//_}
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/assort" ./cmd/assort
	[[ -e dist/assort.schema.json ]] || go run ./cmd/assort schema >dist/assort.schema.json
	cp -R README.md CHANGELOG.md docs deploy dist/assort.schema.json "dist/$name"
	rm "dist/$name/deploy/release.sh"
	tar -C dist --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
done
cd dist
shasum -a 256 -- * >SHA256SUMS
ls
