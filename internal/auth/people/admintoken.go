package people

import (
	"context"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// AdminTokenVariable names the environment variable that sets the administrator's token.
const AdminTokenVariable = "ASSORT_ADMIN_TOKEN"

// adminTokenID is the row of the administrator's token, which is replaced but never listed or revoked.
const adminTokenID = "admin"

var administrator = auth.Actor{Name: "token:admin", Person: "token:admin", Role: auth.Admin}

// HasAdminToken reports whether there is an administrator's token, and whether the environment sets it.
func (d *Directory) HasAdminToken() (exists, fixed bool) {
	return d.admin != nil || d.view.Load().tokensBy[adminTokenID] != nil, d.admin != nil
}

// RenewAdminToken makes the administrator's token, in place of any earlier one.
func (d *Directory) RenewAdminToken(ctx context.Context) (string, error) {
	if d.admin != nil {
		return "", fault.Conflict("%s sets the token; change that variable, or unset it to let assort make one", AdminTokenVariable)
	}
	row := tokenRow{ID: adminTokenID, Name: adminTokenID, Role: auth.Admin}
	secret := row.mint()
	_, err := d.change(ctx, func(tx *gorm.DB, _ *view) error {
		if err := tx.Save(&row).Error; err != nil {
			return err
		}
		return audit.Record(tx, auth.From(ctx), "token.renew", administrator.Name, "")
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}
