package web

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

type reportsPage struct {
	Period period
	Wine   wine
	Closes []projection.Entry
	// SignOff is the close of the opening balances, which files no period. It may be nil.
	SignOff *projection.Entry
}

func (s *server) reports(r request) (answer, error) {
	when, err := s.period(cmp.Or(r.field("period"), s.lastMonth()))
	if err != nil {
		return nil, err
	}
	closes, err := s.Store.OfKind(ledger.KindClose)
	p := &reportsPage{Period: when, Wine: wineOf(r)}
	for _, e := range slices.Backward(closes) {
		if e.Closing.Period == ledger.PeriodOpening {
			p.SignOff = &e
		} else {
			p.Closes = append(p.Closes, e)
		}
	}
	return view{template: "reports", Title: "Reports", Data: p}, err
}

const (
	csvType  = "text/csv; charset=utf-8"
	xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

var downloads = map[string]string{"ttb.csv": csvType, "ttb.xlsx": xlsxType, "register.csv": csvType, "register.xlsx": xlsxType}

// download gives a closed period as it was filed, with what has amended it.
func (s *server) download(r request) (answer, error) {
	file := r.PathValue("file")
	if downloads[file] == "" {
		return nil, mistake.Missing("there is no report %.40q", file)
	}
	asked := query.ReportParams{Period: r.field("period"), Having: wineOf(r).Having}
	var sheet query.Worksheet
	var err error
	if strings.HasPrefix(file, "ttb.") {
		sheet, err = s.TTB(r.Context(), query.TTBParams{ReportParams: asked})
	} else {
		sheet, err = s.Register(r.Context(), asked)
	}
	if err != nil {
		return nil, err
	}
	var whole bytes.Buffer
	if downloads[file] == xlsxType {
		err = sheet.Workbook(&whole)
	} else {
		err = sheet.Print(r.Context(), query.Printer{Output: s.Output(&whole, render.CSV), Say: func(string, ...any) {}})
	}
	if err != nil {
		return nil, err
	}
	return s.attachment(sheet.Period.Name+"-"+file, downloads[file], &whole), nil
}

// attachment is a file to save, whose name begins with the site's.
func (s *server) attachment(name, contentType string, file *bytes.Buffer) answer {
	return plain{http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": s.Config.Site + "-" + name}))
		_, _ = file.WriteTo(w) // The visitor may have left.
	})}
}
