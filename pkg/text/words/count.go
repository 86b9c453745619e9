package words

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, such as "2 policies".
func Count[N int | int32](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
