package auth

import "slices"

// Role is how far a person is trusted.
type Role string

// Each role may do all that the one before it may, except that a viewer cannot propose.
const (
	Merchant Role = "merchant" // an outsider, who sees only invitations and its own proposals
	Viewer   Role = "viewer"
	Operator Role = "operator"
	Approver Role = "approver"
	Admin    Role = "admin"
)

// Roles lists the roles, lowest first.
var Roles = []Role{Merchant, Viewer, Operator, Approver, Admin}

// Permission is what a route needs, and what a token's scope grants.
type Permission string

const (
	// ReadMembers covers published members with their tags, membership, the
	// change feed and export. It is the only scope of a token for named pools,
	// so a route that needs no more must show nothing else, and ask SeesPool
	// about each pool that it reads and that is not the one in its path.
	ReadMembers Permission = "members:read"
	// ReadCatalogue covers tags, selections, queries and build reports.
	ReadCatalogue Permission = "catalogue:read"
	// SaveViews covers saving, sharing and deleting one's own saved views.
	SaveViews Permission = "views:edit"
	// ReadPools covers definitions, versions, history, diffs, explanations and overlap.
	ReadPools Permission = "pools:read"
	// EditPools covers saving, publishing and deleting the pools of one's teams.
	EditPools Permission = "pools:edit"
	// ApprovePools covers approving or refusing another person's publication.
	ApprovePools Permission = "pools:approve"
	// Propose covers invitations and one merchant's proposals: its own, or for an operator any.
	Propose Permission = "proposals:submit"
	// RunBuilds covers starting and cancelling builds.
	RunBuilds Permission = "builds:run"
	// ReleaseBuilds covers overruling the checks: release, force and rollback.
	ReleaseBuilds Permission = "builds:release"
	// UpdateLive covers sending values of live tags, and rows of streams.
	UpdateLive Permission = "live:write"
	// Administer covers users, teams, webhooks and the audit log.
	Administer Permission = "admin"

	// ManageAccount covers one's password and tokens (for an admin, all tokens). It is no scope, so
	// that no token can make a wider or longer-lived one.
	ManageAccount Permission = "account"
	// SignedIn is had by every known caller, whatever their scopes.
	SignedIn Permission = "signed-in"
	// Anyone needs no credentials.
	Anyone Permission = "anyone"
)

// Scopes lists the permissions that a token can be narrowed to.
var Scopes = []Permission{ReadMembers, ReadCatalogue, SaveViews, ReadPools, EditPools, ApprovePools, Propose, RunBuilds, ReleaseBuilds, UpdateLive, Administer}

var leastRole = map[Permission]Role{
	SignedIn: Merchant, ManageAccount: Merchant,
	ReadMembers: Viewer, ReadCatalogue: Viewer, ReadPools: Viewer, SaveViews: Viewer,
	EditPools: Operator, Propose: Operator, RunBuilds: Operator, UpdateLive: Operator,
	ApprovePools: Approver, ReleaseBuilds: Approver,
	Administer: Admin,
}

// AtLeast reports whether r is other, or above it.
func (r Role) AtLeast(other Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, other) }

// Allows reports whether the role has the permission.
func (r Role) Allows(p Permission) bool {
	least, known := leastRole[p]
	return known && r.AtLeast(least) || r == Merchant && p == Propose
}

// LeastRole returns the lowest role from which all have the permission.
func (p Permission) LeastRole() Role { return leastRole[p] }
