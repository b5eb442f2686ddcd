package setup

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
)

// A Question is something about the volumes that the evidence leaves open. A draft takes the first choice.
type Question struct {
	Text    string
	Choices []string
}

// Ask puts a question to a person. It returns the index of their choice, or -1 if they do not know.
type Ask func(Question) int

// interview asks where there is someone to ask, and keeps what stays open.
type interview struct {
	person Ask
	open   []string
}

// ask returns the choice to draft. The fix says how to change the file if the first is wrong.
func (i *interview) ask(text, fix string, choices ...string) int {
	if i.person != nil {
		if chosen := i.person(Question{text, choices}); chosen >= 0 && chosen < len(choices) {
			return chosen
		}
	}
	others := strings.Join(choices[1:], "; ")
	i.open = append(i.open, fmt.Sprintf("%s The draft takes: %s. If it is otherwise (%s), %s.", text, choices[0], others, fix))
	return 0
}

// confirm asks whether something is right, which the draft cannot mend if it is not.
func (i *interview) confirm(text, fix string) {
	if i.person == nil || i.person(Question{text + " Is that right?", []string{"yes", "no"}}) != 0 {
		i.open = append(i.open, fmt.Sprintf("%s Is that right? If not, %s.", text, fix))
	}
}

func figure(n float64) string {
	return show.Grouped(strconv.FormatFloat(math.Round(n*1000)/1000, 'f', -1, 64))
}
