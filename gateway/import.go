package gateway

import "github.com/smsgw/smsgw/gateway/internal/tool/kannel"

// Imported is a configuration that was made from another gateway's.
type Imported struct {
	TOML     string   // it passes the checks of package config
	Left     []string // each setting that was not carried over, and why
	Warnings []string // about what was, but may need the operator's hand
	Actions  []string // those of Left and Warnings that must be dealt with before the cutover, with the most urgent last
	Operator string   // the name of the operator in TOML, whose password is new
}

// ImportKannel reads Kannel's configuration: bearerbox's file, and those of smsbox and opensmppbox if they have their own.
func ImportKannel(files []string, dataDir string) (*Imported, error) {
	result, err := kannel.Import(files, dataDir)
	return (*Imported)(result), err
}
