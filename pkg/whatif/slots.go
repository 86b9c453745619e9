package whatif

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// slots bounds the simulations that run at once. No user holds or queues for more than half of
// them, so another waits for one turn at most.
type slots struct {
	all     *semaphore.Weighted
	perUser int64

	mu    sync.Mutex
	users map[string]*userSlots
}

type userSlots struct {
	*semaphore.Weighted
	requests int
}

func newSlots(count int) *slots {
	return &slots{all: semaphore.NewWeighted(int64(count)), perUser: int64(max(count/2, 1)), users: map[string]*userSlots{}}
}

// take waits for a slot until ctx ends.
func (s *slots) take(ctx context.Context, user string) (release func(), err error) {
	own := s.count(user, 1)
	if err := own.Acquire(ctx, 1); err != nil {
		s.count(user, -1)
		return nil, err
	}
	leave := func() {
		own.Release(1)
		s.count(user, -1)
	}
	if err := s.all.Acquire(ctx, 1); err != nil {
		leave()
		return nil, err
	}
	return func() {
		s.all.Release(1)
		leave()
	}, nil
}

// count notes that a user's request begins or ends, and forgets a user who has none.
func (s *slots) count(user string, change int) *userSlots {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users[user] == nil {
		s.users[user] = &userSlots{Weighted: semaphore.NewWeighted(s.perUser)}
	}
	own := s.users[user]
	if own.requests += change; own.requests == 0 {
		delete(s.users, user)
	}
	return own
}
