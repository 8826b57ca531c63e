package meta

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

const adminToken = "admin"

type tokenRow struct {
	Name      string `gorm:"primaryKey"`
	Hash      string `gorm:"column:sha256"`
	CreatedMs int64
}

func (tokenRow) TableName() string { return "api_tokens" }

// hashToken needs neither salt nor stretching, since tokens are 128 random bits.
func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// NewAdminToken makes the administrator's token, in place of any earlier one.
// Only its hash is stored, so it cannot be had again.
func (s *Store) NewAdminToken(ctx context.Context) (string, error) {
	token := "assort_" + rand.Text()
	row := tokenRow{Name: adminToken, Hash: hashToken(token), CreatedMs: time.Now().UnixMilli()}
	if err := s.db.WithContext(ctx).Save(&row).Error; err != nil {
		return "", fmt.Errorf("store the administrator's token: %w", err)
	}
	return token, nil
}

// HasAdminToken reports whether NewAdminToken has ever been called on the store.
func (s *Store) HasAdminToken(ctx context.Context) (bool, error) {
	return s.hasToken(ctx, tokenRow{Name: adminToken})
}

// CheckToken reports whether token is one that the store made and still honours.
func (s *Store) CheckToken(ctx context.Context, token string) (bool, error) {
	return s.hasToken(ctx, tokenRow{Hash: hashToken(token)})
}

func (s *Store) hasToken(ctx context.Context, like tokenRow) (bool, error) {
	var count int64
	if err := s.db.WithContext(ctx).Model(&tokenRow{}).Where(&like).Count(&count).Error; err != nil {
		return false, fmt.Errorf("look up a token: %w", err)
	}
	return count > 0, nil
}
