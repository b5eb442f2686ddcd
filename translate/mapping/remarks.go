package mapping

import "cmp"

// Said are what was said about a change. Time is as the source wrote it.
type Said struct {
	Time     string `json:"time,omitempty"`
	Operator string `json:"operator,omitempty"`
	Note     string `json:"note,omitempty"`
}

// Or fills the gaps in some remarks from others.
func (r Said) Or(other Said) Said {
	return Said{Time: cmp.Or(r.Time, other.Time), Operator: cmp.Or(r.Operator, other.Operator), Note: cmp.Or(r.Note, other.Note)}
}

type remarkFields struct{ time, operator, note *field }

func (f remarkFields) read(s *Scope) Said {
	if s.Row == nil {
		return Said{}
	}
	return Said{Time: f.time.text(s), Operator: f.operator.text(s), Note: f.note.text(s)}
}

// fresh keeps of a row's remarks those that are about its latest change. What an
// earlier edit left behind is no evidence.
func (f remarkFields) fresh(was, now Said) Said {
	if now.Operator == was.Operator && now.Time == was.Time && f.time != nil {
		now.Operator = ""
	}
	if now.Time == was.Time {
		now.Time = ""
	}
	if now.Note == was.Note {
		now.Note = ""
	}
	return now
}
