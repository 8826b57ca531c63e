package people

import (
	"context"
	"fmt"

	"gorm.io/gorm"
)

// Refresh reads the users, teams and tokens again, as the leading server has changed them.
func (d *Directory) Refresh(ctx context.Context) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	return d.store.Read(ctx, func(tx *gorm.DB) error {
		next, err := d.load(tx, d.view.Load())
		if err != nil {
			return fmt.Errorf("read users and tokens: %w", err)
		}
		d.view.Store(next)
		return nil
	})
}

// Irrevocable reports whether a token is good whatever the store says: a command's, or the one that the environment sets.
func (d *Directory) Irrevocable(token string) bool {
	_, err := d.byLocalToken(token)
	return err == nil || d.admin.is(digestOf(token))
}

// writeUsage stores last-used times. They only ever move forward, so any server may.
func (d *Directory) writeUsage(ctx context.Context, used map[*credential]int64) error {
	update := func(tx *gorm.DB) error {
		for token, ms := range used {
			if err := tx.Model(&tokenRow{ID: token.ID}).Where("used_ms < ?", ms).Update("used_ms", ms).Error; err != nil {
				return err
			}
		}
		return nil
	}
	if d.store.Leading() {
		return d.store.Write(ctx, update)
	}
	return update(d.store.DB(ctx))
}

// learnUsage takes in the last-used times that other servers have stored.
func (d *Directory) learnUsage(ctx context.Context) {
	var rows []tokenRow
	d.store.DB(ctx).Select("id", "used_ms").Find(&rows) // failing that, this server's own times stand
	for _, row := range rows {
		if token := d.view.Load().tokensBy[row.ID]; token != nil {
			if known := token.usage.usedMs.Load(); known < row.UsedMs {
				token.usage.usedMs.CompareAndSwap(known, row.UsedMs)
			}
		}
	}
}
