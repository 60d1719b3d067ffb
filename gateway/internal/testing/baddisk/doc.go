// Package baddisk damages the files of real gateways, and requires that each time either
// all is kept or the loss is reported. It then follows the runbook in docs/damage.md.
// A few seeds run with the other tests, and hundreds with make test-damage.
package baddisk
