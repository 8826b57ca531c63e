package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/assort-dev/assort/internal/bench/workload"
)

const (
	floorRate, goalRate = 300, 3000 // requests a second
	connections         = 16
	// A request that cannot be sent this long after the last was due is given up.
	patience = 5 * time.Second
)

// repeated is a request that is sent again and again.
type repeated struct {
	verify  func(answer []byte) error
	request []byte                 // as it goes over the wire
	checked atomic.Pointer[[]byte] // the last answer found right
}

// arrival is one request's times, from the start of the run.
type arrival struct {
	due, sent, answered time.Duration
	abandoned           bool
}

// measureRepeats repeats a hundred selections, half counts and half pages, that have been checked once.
func (r *run) measureRepeats(ctx context.Context) error {
	each := min(50, r.Rules)
	questions := slices.Concat(r.questions.Questions(workload.Count, each), r.questions.Questions(workload.Top, each))
	answers, err := r.rehearse(ctx, questions)
	if err != nil {
		return err
	}
	selections := make([]repeated, len(questions))
	for i, q := range questions {
		path, body := apiRequest(q)
		if selections[i].request, err = r.server.wire(ctx, path, body); err != nil {
			return err
		}
		selections[i].verify = sameAnswer(q, answers[i])
	}
	return r.holdRates(ctx, "repeated", selections)
}

func sameAnswer(q workload.Question, want workload.Answer) func([]byte) error {
	return func(text []byte) error {
		var answer apiAnswer
		if err := json.Unmarshal(text, &answer); err != nil {
			return err
		}
		if diff := q.Diff(want, answer.to(q)); diff != "" {
			return fmt.Errorf("%w when %s is repeated (- first, + later):\n%s", ErrMismatch, q.Rule(), diff)
		}
		return nil
	}
}

// wire returns a POST as it goes over the wire.
func (v *server) wire(ctx context.Context, path string, body any) ([]byte, error) {
	var wire bytes.Buffer
	request, err := v.request(ctx, http.MethodPost, path, body)
	if err == nil {
		err = request.Write(&wire)
	}
	return wire.Bytes(), err
}

// holdRates sends the requests in rotation, at the floor's rate and then the goal's.
func (r *run) holdRates(ctx context.Context, name string, selections []repeated) error {
	// One untimed round, in which the client decodes each answer.
	if _, err := sendAtRate(ctx, r.server.address, selections, 2*len(selections), time.Second/2); err != nil {
		return err
	}
	for _, rate := range []int{floorRate, goalRate} {
		arrivals, err := sendAtRate(ctx, r.server.address, selections, rate, r.Duration)
		if err != nil {
			return err
		}
		r.report.Rates = append(r.report.Rates, summariseRate(name, rate, arrivals))
	}
	return nil
}

// sendAtRate is an open loop: each request is due at a fixed time, whether or
// not the earlier ones have been answered. It checks every answer.
func sendAtRate(ctx context.Context, address string, selections []repeated, rate int, duration time.Duration) ([]arrival, error) {
	arrivals := make([]arrival, int(duration.Seconds()*float64(rate)))
	var conns []net.Conn
	for range connections {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		if err := conn.SetDeadline(time.Now().Add(duration + 2*patience)); err != nil {
			return nil, err
		}
		conns = append(conns, conn)
	}

	due, start := make(chan int, len(arrivals)), time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for _, conn := range conns {
		reader := bufio.NewReader(conn)
		group.Go(func() error {
			for i := range due {
				a, s := &arrivals[i], &selections[i%len(selections)]
				a.sent = time.Since(start)
				if a.abandoned = a.sent > duration+patience || ctx.Err() != nil; a.abandoned {
					a.answered = a.sent
					continue
				}
				text, err := exchange(conn, reader, s.request)
				if err != nil {
					return err
				}
				a.answered = time.Since(start)
				if err := s.check(text); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	for i := 0; i < len(arrivals) && ctx.Err() == nil; i++ {
		arrivals[i].due = time.Duration(i) * time.Second / time.Duration(rate)
		sleepUntil(start.Add(arrivals[i].due))
		due <- i
	}
	close(due)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return arrivals, nil
}

func exchange(conn net.Conn, reader *bufio.Reader, request []byte) ([]byte, error) {
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return nil, err
	}
	return readAnswer(response)
}

// check decodes only a text that it has not just seen, to keep the client light.
func (s *repeated) check(text []byte) error {
	if checked := s.checked.Load(); checked != nil && bytes.Equal(*checked, text) {
		return nil
	}
	if err := s.verify(text); err != nil {
		return err
	}
	s.checked.Store(&text)
	return nil
}

// sleepUntil asks the kernel, since an idle Go runtime rounds its timers up to a millisecond.
func sleepUntil(moment time.Time) {
	for wait := time.Until(moment); wait > 0; wait = time.Until(moment) {
		timeout := unix.NsecToTimeval(wait.Nanoseconds())
		_, _ = unix.Select(0, nil, nil, nil, &timeout) // if a signal ends it early, the loop sleeps again
	}
}

func summariseRate(name string, perSecond int, arrivals []arrival) Rate {
	rate := Rate{Name: name, PerSecond: perSecond, Requests: len(arrivals)}
	var fromDue, fromSending, lag []time.Duration
	for _, a := range arrivals {
		fromDue, lag = append(fromDue, a.answered-a.due), append(lag, a.sent-a.due)
		if a.abandoned {
			rate.Abandoned++
		} else {
			fromSending = append(fromSending, a.answered-a.sent)
		}
	}
	rate.FromDue, rate.FromSending, rate.Lag = summarise(fromDue), summarise(fromSending), summarise(lag)
	return rate
}
