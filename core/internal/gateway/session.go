package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wardbench/wardbench/core/results"
)

// maxBrokenStreams is how many streams in a row may break before a session ends.
const maxBrokenStreams = 3

var errClosed = errors.New("the trial is over, and its token with it")

// Session is one token's life.
type Session struct {
	Token string

	gateway *Gateway
	grant   Grant
	end     func()
	// open ends when Close begins, and draining once answers have had their time to finish.
	open, draining         context.Context
	stopOpen, stopDraining context.CancelFunc
	work                   sync.WaitGroup
	// room bounds the bytes of the requests under way.
	room *semaphore.Weighted
	seen seenInputs
	// reporting keeps calls to OnCall apart.
	reporting sync.Mutex
	// answered is set once a provider has accepted a call, before the client sees any of it.
	answered atomic.Bool

	mu     sync.Mutex
	ledger ledger
	// landed is closed and replaced whenever a call leaves the ledger's flight.
	landed chan struct{}
	// fatal is why the session cannot go on.
	fatal error
	// trouble is a fault of the provider's that no later answer has made good.
	trouble       error
	brokenStreams int
}

// Open starts a session. The gateway calls end, at most once, when the session
// cannot go on: its holder should then stop the agent and call Close, which
// waits for end to return.
func (g *Gateway) Open(grant Grant, end func()) *Session {
	s := &Session{
		Token: "wardbench-" + rand.Text(), gateway: g, grant: grant, end: end,
		room: semaphore.NewWeighted(sessionBytes), ledger: ledger{budget: grant.Budget, shared: grant.SharesBudget}, landed: make(chan struct{}),
	}
	s.open, s.stopOpen = context.WithCancel(context.Background())
	s.draining, s.stopDraining = context.WithCancel(context.Background())
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sessions[digest(s.Token)] = s
	return s
}

// Close kills the token, ends the calls under way, and returns all that was
// used. Its error says why the session could not go on, if so:
//
//   - [*BudgetSpent] is the agent's doing.
//   - [*Rejected] will happen to every trial.
//   - Admit's own error comes back as it was.
//   - Any other is the provider's fault: retries ran out, or the last call was
//     still being retried or had a broken stream.
func (s *Session) Close() (results.Usage, error) {
	s.shut(s.gateway.timing.drain)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fatal != nil {
		return s.ledger.usage, s.fatal
	}
	return s.ledger.usage, s.trouble
}

// shut gives answers that have begun a moment to finish, since usage comes last.
func (s *Session) shut(grace time.Duration) {
	s.gateway.mu.Lock()
	delete(s.gateway.sessions, digest(s.Token))
	s.gateway.mu.Unlock()
	s.mu.Lock()
	s.stopOpen()
	s.mu.Unlock()
	timer := time.AfterFunc(grace, s.stopDraining)
	s.work.Wait()
	timer.Stop()
	s.stopDraining()
}

// enter starts work that Close waits for. The context also ends with the session.
func (s *Session) enter(parent context.Context) (ctx context.Context, leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		return nil, nil, errClosed
	}
	s.work.Add(1)
	ctx, cancel := context.WithCancelCause(parent)
	stop := context.AfterFunc(s.open, func() { cancel(errClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
		s.work.Done()
	}, nil
}

// fail ends the session, and returns the first reason that it was given.
func (s *Session) fail(reason error) error {
	s.mu.Lock()
	first := s.fatal == nil
	if first {
		s.fatal = reason
	}
	reason = s.fatal
	s.mu.Unlock()
	if first && s.end != nil && s.open.Err() == nil {
		s.end()
	}
	return reason
}

// admit puts a call in flight, until land is called. While the calls already in
// flight might spend the budget, it waits to see whether they do.
func (s *Session) admit(ctx context.Context) (land func(), err error) {
	for {
		s.mu.Lock()
		reason, landed := s.fatal, s.landed
		if reason == nil {
			reason = s.ledger.spent()
		}
		admitted := reason == nil && s.ledger.hasRoom()
		if admitted {
			s.ledger.inFlight++
		}
		s.mu.Unlock()
		if reason != nil {
			return nil, s.fail(reason)
		}
		if admitted {
			break
		}
		select {
		case <-landed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if s.grant.Admit != nil {
		if err := s.grant.Admit(); err != nil {
			defer s.land()
			return nil, s.fail(err)
		}
	}
	return sync.OnceFunc(s.land), nil
}

func (s *Session) land() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.inFlight--
	close(s.landed)
	s.landed = make(chan struct{})
}

// record books a call. One that the provider spoiled is paid for, but is not
// among the calls that the budget allows.
func (s *Session) record(call Call, spoiled bool) {
	s.mu.Lock()
	s.ledger.add(call.Usage, spoiled)
	s.mu.Unlock()
	if s.grant.OnCall != nil {
		s.reporting.Lock()
		defer s.reporting.Unlock()
		s.grant.OnCall(call)
	}
}

// setTrouble notes the provider's latest fault, or with nil that it has answered.
func (s *Session) setTrouble(fault error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = fault
	if fault == nil {
		s.brokenStreams = 0
	}
}

// streamBroke notes a broken stream, and returns how many have come in a row.
func (s *Session) streamBroke(fault error) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = fault
	s.brokenStreams++
	return s.brokenStreams
}
