package embedded

// ClickHouseInstalled reports whether ClickHouse is in the cache folder. If it is
// not, an error says what keeps it from being installed, then a semicolon, and the way out.
func ClickHouseInstalled() (bool, error) {
	return installed("ClickHouse", chdbVersion, findNPM)
}

// SearchInstalled is ClickHouseInstalled for OpenSearch.
func SearchInstalled() (bool, error) { return installed("OpenSearch", openSearchVersion, findConda) }

func installed(title, version string, findInstaller func() (string, error)) (bool, error) {
	in, err := locate(title, version, nil)
	if err != nil || in.complete() {
		return err == nil, err
	}
	_, err = findInstaller()
	return false, err
}
