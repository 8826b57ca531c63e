package webhook

import (
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

// State says how far a delivery has got.
type State string

// The states.
const (
	Pending   State = "pending"
	Delivered State = "delivered"
	Failed    State = "failed"
)

// Attempt is one try at a delivery.
type Attempt struct {
	Time   time.Time `json:"time"`
	Millis int64     `json:"millis" doc:"How long it took."`
	Status int       `json:"status,omitempty" doc:"The receiver's HTTP status, if it answered."`
	Error  string    `json:"error,omitempty" doc:"Absent if the attempt succeeded."`
}

type targetRow struct {
	Name         string `gorm:"primaryKey"`
	URL          string
	Secret       string
	OldSecret    string
	OldSecretMs  int64
	Filter       Filter `gorm:"serializer:json"`
	CreatedMs    int64
	LastDelivery int64
	Failures     int
	DueMs        int64
}

func (targetRow) TableName() string { return "webhook_targets" }

type deliveryRow struct {
	Target    string `gorm:"primaryKey"`
	ID        int64  `gorm:"primaryKey;autoIncrement:false"`
	Message   string
	Type      Type
	Pool      string
	Body      string
	State     State
	Attempts  []Attempt `gorm:"serializer:json"`
	CreatedMs int64
}

func (deliveryRow) TableName() string { return "webhook_deliveries" }

// appendTo stores the row as the target's newest delivery.
func (d *deliveryRow) appendTo(tx *gorm.DB, target string) error {
	d.Target = target
	numbered := tx.Raw("UPDATE webhook_targets SET last_delivery = last_delivery + 1 WHERE name = ? RETURNING last_delivery", target).Scan(&d.ID)
	if numbered.Error != nil {
		return numbered.Error
	}
	if numbered.RowsAffected == 0 {
		return noTarget(target)
	}
	return tx.Create(d).Error
}

func noTarget(name string) error { return fault.NotFound("there is no webhook %q", name) }
