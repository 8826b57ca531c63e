package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/pool/proposals"
)

// maxSubmission admits 100,000 proposals with a few fields each.
const maxSubmission = 32 << 20

// InvitationList is the pools that take proposals from the caller, by name.
type InvitationList struct {
	Invitations []proposals.Invitation `json:"invitations" nullable:"false" doc:"The open ones, and closed ones that the merchant proposed for."`
}

// OnBehalf is the part of a request that says whose proposals for a pool it is about.
type OnBehalf struct {
	PoolPath
	Merchant string `query:"merchant" doc:"For an operator of the pool: the merchant to act for. A merchant leaves it out."`
}

type (
	templateInput struct {
		PoolPath
		Format export.Format `query:"format" default:"xlsx" enum:"csv,tsv,xlsx" doc:"The kind of file."`
	}
	submitInput struct {
		OnBehalf
		Body proposals.Submission
	}
	uploadInput struct {
		OnBehalf
		proposals.FileOptions
		ContentType string `header:"Content-Type" hidden:"true"`
		RawBody     []byte `doc:"A CSV file or an xlsx workbook, with a column headed key and one for each field."`
	}
	withdrawInput struct {
		OnBehalf
		Body proposals.Withdrawal
	}
	proposalsInput struct {
		PoolPath
		proposals.Filter
		proposals.Paging
	}
	exportProposalsInput struct {
		PoolPath
		proposals.Filter
		Format export.Format `query:"format" default:"csv" enum:"csv,tsv,jsonl,xlsx" doc:"The kind of file."`
	}
	reviewInput struct {
		PoolPath
		Body proposals.Review
	}
)

// routeInvitations adds all that a merchant can reach.
func (s *server) routeInvitations() {
	large := func(op huma.Operation) huma.Operation {
		op.MaxBodyBytes = maxSubmission
		return op
	}
	route(s, operation(auth.Propose, http.MethodGet, "/invitations", "list-invitations", "List the pools that are open for proposals"),
		func(ctx context.Context, _ *struct{}) (InvitationList, error) {
			invitations, err := s.Proposals.Invitations(ctx)
			return InvitationList{invitations}, err
		})
	route(s, operation(auth.Propose, http.MethodGet, "/invitations/{name}", "get-invitation", "Show a pool's deadline, fields and conditions"),
		func(ctx context.Context, in *PoolPath) (*proposals.Invitation, error) {
			return s.Proposals.Invitation(ctx, in.name())
		})
	fileRoute(s, operation(auth.Propose, http.MethodGet, "/invitations/{name}/template", "download-template", "Download a spreadsheet to fill with proposals"),
		"The headings alone.", []export.Format{export.CSV, export.TSV, export.XLSX},
		func(ctx context.Context, in *templateInput) (file, error) {
			write, err := s.Proposals.Template(ctx, in.name(), in.Format)
			return file{in.name(), in.Format, write}, err
		})
	route(s, large(operation(auth.Propose, http.MethodPost, "/invitations/{name}/proposals", "submit-proposals", "Propose products, and learn which checks they fail")),
		func(ctx context.Context, in *submitInput) (*proposals.Receipt, error) {
			return s.Proposals.Submit(ctx, in.name(), in.Merchant, in.Body)
		})
	route(s, large(operation(auth.Propose, http.MethodPost, "/invitations/{name}/upload", "upload-proposals", "Propose products by a spreadsheet")),
		func(ctx context.Context, in *uploadInput) (*proposals.Receipt, error) {
			if err := refuseForm(in.ContentType); err != nil {
				return nil, err
			}
			return s.Proposals.Upload(ctx, in.name(), in.Merchant, bytes.NewReader(in.RawBody), in.FileOptions)
		})
	route(s, operation(auth.Propose, http.MethodGet, "/invitations/{name}/proposals", "list-own-proposals", "List a merchant's own proposals"),
		func(ctx context.Context, in *proposalsInput) (*proposals.ProposalPage, error) {
			return s.Proposals.Own(ctx, in.name(), in.Filter, in.Paging)
		})
	route(s, operation(auth.Propose, http.MethodPost, "/invitations/{name}/withdraw", "withdraw-proposals", "Take proposals back before the deadline"),
		func(ctx context.Context, in *withdrawInput) (*proposals.WithdrawalOutcome, error) {
			return s.Proposals.Withdraw(ctx, in.name(), in.Merchant, in.Body)
		})
}

func (s *server) routeReviews() {
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/proposals", "list-proposals", "List every merchant's proposals for a pool"),
		func(ctx context.Context, in *proposalsInput) (*proposals.ProposalPage, error) {
			return s.Proposals.List(ctx, in.name(), in.Filter, in.Paging)
		})
	fileRoute(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/proposals/export", "export-proposals", "Download a pool's proposals"),
		"Each proposal with its state and fields.", export.Untyped,
		func(ctx context.Context, in *exportProposalsInput) (file, error) {
			write, err := s.Proposals.Export(ctx, in.name(), in.Filter, in.Format)
			return file{in.name() + "-proposals", in.Format, write}, err
		})
	route(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/proposals/accept", "accept-proposals", "Make proposals candidates of the next publish"),
		func(ctx context.Context, in *reviewInput) (*proposals.ReviewOutcome, error) {
			return s.Proposals.Accept(ctx, in.name(), in.Body)
		})
	route(s, operation(auth.EditPools, http.MethodPost, "/pools/{name}/proposals/reject", "reject-proposals", "Turn proposals down, with a reason"),
		func(ctx context.Context, in *reviewInput) (*proposals.ReviewOutcome, error) {
			return s.Proposals.Reject(ctx, in.name(), in.Body)
		})
}
