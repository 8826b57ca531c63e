package enginetest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Search returns the search engine's URL and an index name prefix that no other
// test uses. Indices whose names start with it are deleted when the test ends.
func Search(t testing.TB) (url, prefix string) {
	t.Helper()
	url = strings.TrimSuffix(Require(t, SearchVariable, "run make test"), "/")
	prefix = freshName()
	t.Cleanup(func() {
		if err := deleteIndices(context.Background(), url, prefix); err != nil {
			t.Errorf("delete indices %s*: %v", prefix, err)
		}
	})
	return url, prefix
}

// deleteIndices names each index, because Elasticsearch 8 refuses to delete by wildcard.
func deleteIndices(ctx context.Context, url, prefix string) error {
	body, err := call(ctx, http.MethodGet, url+"/_cat/indices/"+prefix+"*?format=json&h=index&expand_wildcards=all")
	if err != nil {
		return err
	}
	var rows []struct{ Index string }
	if err := json.Unmarshal(body, &rows); err != nil {
		return err
	}
	for _, row := range rows {
		if _, err := call(ctx, http.MethodDelete, url+"/"+row.Index+"?ignore_unavailable=true"); err != nil {
			return err
		}
	}
	return nil
}

func call(ctx context.Context, method, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, err
}
