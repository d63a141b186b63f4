// Package version holds the versions that a build is stamped with.
package version

// Version is the product's version, without a leading "v". Releases set it with -ldflags -X.
var Version = "0.2.0"

// API is the version of open-cluster-management.io/api that the CRDs come from.
const API = "1.4.0"

// KlusterletSchema is the version annotation of the Klusterlet CRD, which has fields that API lacks. It is
// above API because the operator of 0.1.0 replaces a CRD of that version, and a rollback would erase those fields.
const KlusterletSchema = "1.4.1"
