package answers

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Probe checks that the server answers, with more patience than a request has.
func (c SharedConfig) Probe(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	const wait = 5 * time.Second
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout, options.PoolTimeout = wait, wait, wait, wait
	logging.Disable()
	client := redis.NewClient(options)
	defer client.Close()
	return client.Ping(ctx).Err()
}
