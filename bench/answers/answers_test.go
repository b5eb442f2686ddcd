package main

import (
	"io"
	"testing"
)

func TestAnswersMustAgreeToTheMillilitre(t *testing.T) {
	const balance = `{"vessel_id":"a","litres_20c":5.001}` + "\n" + `{"vessel_id":"b","litres_20c":0.000}`
	for plain, agrees := range map[string]bool{
		`{"vessel_id":"a","volume_l":5.001}`:                                           true,
		`{"vessel_id":"a","volume_l":5.002}`:                                           false,
		`{"vessel_id":"a","volume_l":5.0011}`:                                          false,
		`{"vessel_id":"a","volume_l":5.001}` + "\n" + `{"vessel_id":"c","volume_l":1}`: false,
		"": false,
	} {
		if err := sameBooks([]byte(balance), []byte(plain)); (err == nil) != agrees {
			t.Errorf("%s gives %v", plain, err)
		}
	}
	if sameBooks(nil, nil) == nil {
		t.Error("two empty answers prove something")
	}
}

func TestAMissedTargetFails(t *testing.T) {
	for r, met := range map[row]bool{
		{took: 10, other: 101, most: 0.1}: true,
		{took: 10, other: 99, most: 0.1}:  false,
		{took: 21, other: 10, most: 2}:    false,
		{most: 2}:                         false,
	} {
		if err := printTable(io.Discard, []row{r}); (err == nil) != met {
			t.Errorf("%+v gives %v", r, err)
		}
	}
}
