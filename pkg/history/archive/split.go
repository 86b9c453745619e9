package archive

import "time"

// piece is a packed line. Its size is what it counts for towards the limit.
type piece struct {
	data []byte
	size int
}

func newPiece(l *line) piece {
	data := l.pack()
	return piece{data, len(data) + l.weight()}
}

// split packs a batch into pieces of at most a size, unless one item is larger. Parts come before baselines: if only
// some pieces are stored, the next Prism must still find the change that it lacks an entry for.
func split(batch Batch, size int, now time.Time) []piece {
	items := batch.items()
	if items == 0 {
		return nil
	}
	whole := newPiece(newLine(batch.slice(0, items), now))
	if whole.size <= size || items == 1 {
		return []piece{whole}
	}
	var pieces []piece
	// Smaller pieces pack less well, so aim lower.
	n := min(items, whole.size*5/4/max(1, size)+1)
	for i := range n {
		pieces = append(pieces, split(batch.slice(items*i/n, items*(i+1)/n), size, now)...)
	}
	return pieces
}

// items counts the effects, baselines and authors.
func (b Batch) items() int {
	n := len(b.Baselines) + len(b.Authors)
	for _, p := range b.Parts {
		n += len(p.Effects)
	}
	return n
}

// slice returns a range of the items, and no part without effects.
func (b Batch) slice(from, to int) Batch {
	take := func(n int) (int, int) {
		low, high := min(max(from, 0), n), min(max(to, 0), n)
		from, to = from-n, to-n
		return low, high
	}
	var some Batch
	for _, p := range b.Parts {
		if low, high := take(len(p.Effects)); low < high {
			p.Effects = p.Effects[low:high]
			some.Parts = append(some.Parts, p)
		}
	}
	low, high := take(len(b.Baselines))
	some.Baselines = b.Baselines[low:high]
	low, high = take(len(b.Authors))
	some.Authors = b.Authors[low:high]
	return some
}
