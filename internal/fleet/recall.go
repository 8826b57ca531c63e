package fleet

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/assort-dev/assort/internal/meta"
)

// recallPath is not a path of the API, so no client's request is passed on under it.
const recallPath = "/recall"

// Recall asks the other servers for what one of them keeps in memory under a key, and returns nil if none has it.
func (m *Member) Recall(ctx context.Context, key string) []byte {
	ctx, cancel := context.WithTimeout(ctx, m.askTimeout())
	defer cancel()
	others, _ := m.deps.Store.Servers(ctx) // with no list, there is nobody to ask
	others = slices.DeleteFunc(others, func(s meta.Server) bool { return s.ID == m.deps.Store.ServerID() || s.Silent() })
	answers := make(chan []byte, len(others))
	for _, other := range others {
		go func() { answers <- m.recallAt(ctx, other, key) }()
	}
	for range others {
		if answer := <-answers; len(answer) > 0 {
			return answer
		}
	}
	return nil
}

func (m *Member) recallAt(ctx context.Context, other meta.Server, key string) []byte {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://server"+recallPath+"?"+url.Values{"key": {key}}.Encode(), nil)
	if err != nil {
		return nil
	}
	answer, err := m.lineTo(other.PublicKey, other.Address).RoundTrip(request)
	if err != nil {
		return nil
	}
	defer answer.Body.Close()
	kept, err := io.ReadAll(answer.Body)
	if err != nil {
		return nil
	}
	return kept
}
