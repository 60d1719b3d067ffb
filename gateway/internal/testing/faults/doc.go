// Package faults puts a cluster of three real processes under load, takes nodes away in
// each way that a machine can fail, and checks from outside that nothing was lost or done twice.
// The tests need the build tag "integration", but no privileges: see make test-cluster and make test-upgrade.
package faults
