package postgres

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// names are what capture calls its things in the source. They need no quoting.
type names struct {
	publication string
	slot        string // empty before the ledger began
}

var (
	plainSite = regexp.MustCompile(`^[a-z0-9]+(_[a-z0-9]+)*$`)
	notPlain  = regexp.MustCompile(`[^a-z0-9]+`)
	ledgerID  = regexp.MustCompile(`^[0-9a-f]{8}$`)
)

// maxSite leaves room for the prefix and the ledger in a name of 63 bytes.
const maxSite = 63 - len("cellar_") - len("_01234567")

func namesFor(site, ledger string) names {
	if len(site) > maxSite || !plainSite.MatchString(site) {
		// No plain site has two underscores in a row, so this cannot be another's name.
		digest := sha256.Sum256([]byte(site))
		suffix := fmt.Sprintf("__%x", digest[:6])
		site = notPlain.ReplaceAllString(strings.ToLower(site), "_")
		site = site[:min(len(site), maxSite-len(suffix))] + suffix
	}
	n := names{publication: "cellar_" + site}
	if ledgerID.MatchString(ledger) {
		n.slot = n.publication + "_" + ledger
	}
	return n
}

// ofSite reports whether a slot belongs to any ledger of the site.
func (n names) ofSite(slot string) bool {
	ledger, found := strings.CutPrefix(slot, n.publication+"_")
	return found && ledgerID.MatchString(ledger)
}

// temporarySlot returns a new name that belongs to no site.
func temporarySlot() string { return "cellaraudit_" + strings.ToLower(rand.Text()[:12]) }

func quote(identifier string) string { return pgx.Identifier{identifier}.Sanitize() }

func quoteAll(identifiers []string) string {
	quoted := make([]string, len(identifiers))
	for i, identifier := range identifiers {
		quoted[i] = quote(identifier)
	}
	return strings.Join(quoted, ", ")
}
