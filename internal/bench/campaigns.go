package bench

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/similar"
)

// The names of the timings of campaign work.
const newScore, knownScore, suggestion = "new score", "known score", "suggestion"

// slowQuestions bounds the questions that take either side a second or so.
const slowQuestions = 20

// measureScores asks for the best matches of unseen rules: first each with a
// score that is new as well, and then with those scores again, as someone who
// is refining a rule does.
func (r *run) measureScores(ctx context.Context) error {
	scores := make([]workload.Score, min(r.Rules, slowQuestions))
	for i := range scores {
		scores[i] = r.questions.Score(r.files.Columns)
	}
	for _, name := range []string{newScore, knownScore} {
		questions, timing := r.questions.Questions(workload.Count, len(scores)), Timing{Name: name, Questions: len(scores), Routes: map[string]int{}}
		var ours, theirs []time.Duration
		answers := make([][]workload.Scored, len(scores))
		for i, q := range questions {
			began := time.Now()
			answer, err := r.server.best(ctx, q, scores[i])
			if err != nil {
				return fmt.Errorf("ask for the best of %s: %w", q.Rule(), err)
			}
			ours = append(ours, time.Since(began))
			timing.Routes[answer.Engine]++
			timing.MeanSelected += float64(answer.Count) / float64(len(questions))
			for _, item := range answer.Items {
				score, _ := item.Tags[selection.ScoreName].(float64)
				answers[i] = append(answers[i], workload.Scored{Key: item.Key, Score: score})
			}
		}
		for i := 0; i < len(questions) && !r.NoBaseline; i++ {
			began := time.Now()
			want, err := baseline.Table{DB: r.db}.Best(ctx, questions[i], scores[i], workload.ScoredRows+spareRows)
			if err != nil {
				return fmt.Errorf("the baseline's ClickHouse: %w", err)
			}
			if theirs = append(theirs, time.Since(began)); !sameBest(want, answers[i]) {
				return fmt.Errorf("%w for the best of %s by %v:\nthe baseline has %v\nassort has %v", ErrMismatch, questions[i].Rule(), scores[i], want, answers[i])
			}
			r.report.Checked++
		}
		timing.Assort, timing.ClickHouse = summarise(ours), summarise(theirs)
		r.report.Timings = append(r.report.Timings, timing)
	}
	return nil
}

func (v *server) best(ctx context.Context, q workload.Question, score workload.Score) (answer selection.Answer, err error) {
	request := selection.Request{
		Rule: q.Rule(), Score: &selection.Score{Within: score.Within}, Limit: new(workload.ScoredRows),
		Sort: []string{"-" + selection.ScoreName}, Columns: []string{selection.ScoreName},
	}
	for i, tag := range score.Tags {
		request.Score.Parts = append(request.Score.Parts, selection.ScorePart{Tag: tag, Weight: &workload.Weights[i]})
	}
	err = v.call(ctx, http.MethodPost, "/api/v1/select", request, &answer)
	return answer, err
}

// spareRows lets the last of assort's rows be found among the baseline's, whose
// floats may swap products with equal scores.
const spareRows = 10

func sameBest(want, got []workload.Scored) bool {
	near := func(a, b workload.Scored) bool { return math.Abs(a.Score-b.Score) < 2e-12 }
	for i, product := range got {
		at := slices.IndexFunc(want, func(other workload.Scored) bool { return other.Key == product.Key })
		if at < 0 || i >= len(want) || !near(product, want[at]) || !near(product, want[i]) {
			return false
		}
	}
	return len(got) == min(len(want), workload.ScoredRows)
}

// measureSuggestions gives some matches of unseen rules as examples, and checks
// the count of each rule that comes back.
func (r *run) measureSuggestions(ctx context.Context) error {
	const examples = 200
	var times []time.Duration
	timing := Timing{Name: suggestion}
	for _, q := range r.questions.Questions(workload.Count, min(r.Rules, slowQuestions)) {
		var (
			matches, again selection.Answer
			found          similar.Suggestion
			request        similar.SimilarRequest
		)
		err := r.server.call(ctx, http.MethodPost, "/api/v1/select", selection.Request{Rule: q.Rule(), Limit: new(examples)}, &matches)
		if err != nil {
			return err
		} else if len(matches.Items) == 0 {
			continue
		}
		for _, item := range matches.Items {
			request.Keys = append(request.Keys, item.Key)
		}
		began := time.Now()
		if err := r.server.call(ctx, http.MethodPost, "/api/v1/similar", request, &found); err != nil {
			return fmt.Errorf("ask for a rule like %s: %w", q.Rule(), err)
		}
		times = append(times, time.Since(began))
		count := selection.Request{Rule: found.Rule, Limit: new(0), Engine: selection.EngineClickHouse}
		if err := r.server.call(ctx, http.MethodPost, "/api/v1/select", count, &again); err != nil {
			return err
		} else if again.Count != found.Count {
			return fmt.Errorf("%w for the suggested rule %s: %d, and %d in ClickHouse", ErrMismatch, found.Rule, found.Count, again.Count)
		}
		timing.MeanSelected += float64(found.Count)
	}
	timing.Questions, timing.Assort, timing.MeanSelected = len(times), summarise(times), timing.MeanSelected/float64(max(len(times), 1))
	r.report.Timings = append(r.report.Timings, timing)
	return nil
}

func (r *Report) judgeCampaigns() {
	for _, name := range []string{newScore, knownScore} {
		t := r.timing(name)
		r.add(Figure{Name: "top 100, " + name + ", mean", Unit: "ms", Assort: t.Assort.Mean, Baseline: t.ClickHouse.Mean, Scale: Speedup, Floor: 10})
	}
	r.add(Figure{Name: "suggested rule, p99", Unit: "ms", Assort: r.timing(suggestion).Assort.P99, Floor: 2000, AtMost: true})
}
