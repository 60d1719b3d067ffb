// Package outside tests the gateway against programs that others wrote: Kannel,
// Net::SMPP, npm's smpp, tshark and OpenSearch. The tests need the build tag
// "integration", and what .ci/run installs.
package outside
