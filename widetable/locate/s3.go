package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/assort-dev/assort/internal/fault"
)

const s3Scheme = "s3://"

// S3Config says how to reach S3 or a store that speaks its protocol. What is
// left empty comes from the AWS_* variables; with no keys, access is anonymous.
type S3Config struct {
	Endpoint     string `yaml:"endpoint"` // a URL, or a host to reach over HTTPS
	Region       string `yaml:"region"`
	AccessKey    string `yaml:"access_key"`
	SecretKey    string `yaml:"secret_key"`
	SessionToken string `yaml:"session_token"`
}

// open splits an s3:// URL into its bucket and key. It sends no request.
func (c S3Config) open(ctx context.Context, address string) (bucket, string, error) {
	name, key, _ := strings.Cut(strings.TrimPrefix(address, s3Scheme), "/")
	endpoint := cmp.Or(c.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	// The endpoint is not quoted back, in case it holds a password.
	u, err := url.Parse(endpoint)
	if err != nil || u.User != nil || strings.Trim(u.Path, "/") != "" || (u.Scheme != "http" && u.Scheme != "https") {
		return bucket{}, "", fault.Invalid("the S3 endpoint must be a host and port alone, such as https://s3.example.com:9000")
	}
	if (c.AccessKey == "") != (c.SecretKey == "") {
		return bucket{}, "", fault.Invalid("S3 needs both access_key and secret_key, or neither")
	}
	keys := credentials.NewEnvAWS()
	if c.AccessKey != "" {
		keys = credentials.NewStaticV4(c.AccessKey, c.SecretKey, c.SessionToken)
	}
	client, err := minio.New(u.Host, &minio.Options{
		Creds:      keys,
		Secure:     u.Scheme == "https",
		Region:     cmp.Or(c.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 5,
	})
	return bucket{ctx, client, name}, strings.TrimLeft(key, "/"), err
}

// download copies the very version that was listed, once.
func (f Finder) download(ctx context.Context, file File) (string, error) {
	if f.Scratch == "" {
		return "", errors.New("no folder for downloads is set")
	}
	b, key, err := f.S3.open(ctx, file.Name)
	if err != nil {
		return "", err
	}
	// The base name stays, since its extension may be what tells the format.
	target, err := filepath.Abs(filepath.Join(f.Scratch, Fingerprint([]File{file}), path.Base(key)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(target); err == nil {
		return target, nil
	}
	body, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	if err := saveWhole(target, body, func() error {
		info, err := body.Stat()
		if err == nil && file.ETag != "" && info.ETag != file.ETag {
			return errors.New("it was replaced after it was listed; build again")
		}
		return err
	}); err != nil {
		return "", err
	}
	return target, nil
}

// saveWhole writes body to target, which appears only if all went well and check passes.
func saveWhole(target string, body io.Reader, check func() error) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	part, err := os.CreateTemp(filepath.Dir(target), ".part-*")
	if err != nil {
		return err
	}
	_, err = io.Copy(part, body)
	if err = errors.Join(err, part.Close()); err == nil {
		err = check()
	}
	if err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	if err := os.Rename(part.Name(), target); err != nil {
		return fmt.Errorf("keep the copy: %w", err)
	}
	return nil
}
