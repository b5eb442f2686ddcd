package translate

// settle accounts for a transaction's legs that operations have left: as an
// inferred movement if there is one, and else each by itself.
func (t *Translator) settle(tx *transaction) {
	t.matchInferred(tx)
	for _, l := range tx.legs {
		if l.untouched() {
			t.matchRule(l)
		}
		t.close(l)
	}
}
