// Package e2e tests the real binary from outside, through package rig, and holds the benchmarks that do the same.
// A rule that a unit test can prove is tested beside its code instead.
package e2e
