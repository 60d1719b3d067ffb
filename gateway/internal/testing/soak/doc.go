// Package soak runs the gateway for a long time under mixed traffic and faults, to
// show that nothing grows and nothing is lost. Its test needs the build tag
// "integration", and is run by make soak.
package soak
