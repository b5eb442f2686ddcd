package web

import (
	"bytes"
	"cmp"
	"html/template"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
)

// stockList is every vessel that a survey found, for paper: those of no group, and then each group with its total.
type stockList struct {
	*survey
	Loose, Groups []*card
}

func stockListOf(v *survey) *stockList {
	list := &stockList{survey: v}
	for _, c := range folded(v.Found) {
		if c.Members == nil {
			list.Loose = append(list.Loose, c)
		} else {
			list.Groups = append(list.Groups, c)
		}
	}
	projection.SortByName(list.Groups, func(c *card) (id, name string) { return c.Name, c.Name })
	return list
}

func (s *server) stockList(r request) (answer, error) {
	v, err := s.survey(r)
	if err != nil {
		return nil, err
	}
	return view{template: "stock", Title: "Stock list", Day: v.Day, Data: stockListOf(v)}, nil
}

func (s *server) stockFile(r request) (answer, error) {
	v, err := s.survey(r)
	if err != nil {
		return nil, err
	}
	rows := make([][]any, len(v.Found))
	for i, c := range v.Found {
		var capacity any
		if c.Capacity != nil {
			capacity = *c.Capacity
		}
		rows[i] = []any{c.ID, c.Name, c.Class, c.Group, strings.Join(c.Lots, "; "), capacity, c.Volume}
	}
	var file bytes.Buffer
	err = s.csv(&file).Rows([]string{"vessel_id", "vessel", "class", "group", "lots", "capacity_litres", "litres_20c"}, rows)
	return s.attachment(s.dayOf(cmp.Or(v.AsOf, new(time.Now())))+"-stock.csv", csvType, &file), err
}

func (s *server) csv(file *bytes.Buffer) render.Output {
	return render.Output{To: file, Format: render.CSV, Zone: s.zone, Unit: s.unit}
}

// vesselRows writes the rows of a stock list. A template would take seconds over those of a large cellar.
func (s *server) vesselRows(vessels []*card) template.HTML {
	var rows strings.Builder
	for _, v := range vessels {
		rows.WriteString("\n<tr>")
		for _, text := range []string{v.Name, v.Class, strings.Join(v.Lots, ", ")} {
			rows.WriteString("<td>" + template.HTMLEscapeString(text) + "</td>")
		}
		rows.WriteString(`<td class="n">` + string(figure(s.unit, "", v.Volume)) + "</td></tr>")
	}
	return template.HTML(rows.String())
}
