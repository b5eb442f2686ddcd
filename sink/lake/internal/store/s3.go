package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// s3 makes three kinds of request. It takes credentials and signatures from the
// AWS SDK, but not the SDK's S3 client, which is slow to compile.
type s3 struct {
	endpoint    *url.URL
	virtualHost bool // The bucket goes into the host's name, not the path.
	region      string
	credentials aws.CredentialsProvider
}

var client = &http.Client{
	Timeout:       5 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (s *s3) Read(ctx context.Context, location string) ([]byte, error) {
	return s.do(ctx, http.MethodGet, location, nil, http.Header{}, nil)
}

func (s *s3) Create(ctx context.Context, location string, data []byte) error {
	_, err := s.do(ctx, http.MethodPut, location, nil, http.Header{"If-None-Match": {"*"}}, data)
	return err
}

func (s *s3) Replace(ctx context.Context, location string, data []byte) error {
	_, err := s.do(ctx, http.MethodPut, location, nil, http.Header{}, data)
	return err
}

func (s *s3) List(ctx context.Context, folder string) (names []string, err error) {
	bucket, prefix := split(folder + "/")
	query := url.Values{"list-type": {"2"}, "prefix": {prefix}, "delimiter": {"/"}}
	for {
		body, err := s.do(ctx, http.MethodGet, "s3://"+bucket, query, http.Header{}, nil)
		if err != nil {
			return nil, err
		}
		var page struct {
			XMLName xml.Name `xml:"ListBucketResult"`
			Keys    []string `xml:"Contents>Key"`
			Next    string   `xml:"NextContinuationToken"`
		}
		if err := xml.Unmarshal(body, &page); err != nil {
			return nil, fmt.Errorf("%s does not answer as S3 would (%w): check AWS_ENDPOINT_URL", s.endpoint.Host, err)
		}
		for _, key := range page.Keys {
			names = append(names, strings.TrimPrefix(key, prefix))
		}
		if page.Next == "" {
			return names, nil
		}
		query.Set("continuation-token", page.Next)
	}
}

func split(location string) (bucket, key string) {
	_, rest, _ := strings.Cut(location, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key
}

// do tries a request once. Whether a commit may be repeated is not for it to say.
func (s *s3) do(ctx context.Context, method, location string, query url.Values, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.address(location, query), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	credentials, err := s.credentials.Retrieve(ctx)
	if err != nil {
		return nil, fmt.Errorf("there are no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE (%w)", err)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(body))
	request.Header = header
	request.Header.Set("X-Amz-Content-Sha256", sum)
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	if err := signer.SignHTTP(ctx, credentials, request, sum, "s3", s.region, time.Now()); err != nil {
		return nil, err
	}

	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return nil, fmt.Errorf("%w from %s: %w", ErrUnavailable, s.endpoint.Host, cmp.Or(errors.Unwrap(err), err))
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %w", method, location, refusal(response, body))
	}
	return body, nil
}

func (s *s3) address(location string, query url.Values) string {
	bucket, key := split(location)
	host, name := s.endpoint.Host, bucket+"/"+key
	// A dot in the bucket's name would not match the host's certificate.
	if s.virtualHost && !strings.Contains(bucket, ".") {
		host, name = bucket+"."+host, key
	}
	name = strings.TrimRight(s.endpoint.Path, "/") + "/" + name
	u := url.URL{Scheme: s.endpoint.Scheme, Host: host, Path: name, RawPath: httpbinding.EscapePath(name, false), RawQuery: query.Encode()}
	return u.String()
}

// refusal quotes only the code of S3's answer: the rest can hold a session token.
func refusal(response *http.Response, body []byte) error {
	var answer struct{ Code string }
	_ = xml.Unmarshal(body, &answer) // A proxy's answer has only its status.
	code := cmp.Or(answer.Code, response.Status)
	switch status := response.StatusCode; {
	case code == "NoSuchBucket":
		return errors.New("there is no such bucket: create it first")
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return fs.ErrExist
	case status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed":
		return fmt.Errorf("%s: set AWS_REGION to the bucket's region", code)
	case status == http.StatusForbidden:
		return fmt.Errorf("%s: check the credentials, and that they may list, get and put there", code)
	case status == http.StatusNotImplemented:
		return fmt.Errorf("%s: use storage that has conditional writes (If-None-Match)", code)
	case status >= 500 || status == http.StatusConflict || status == http.StatusTooManyRequests || code == "RequestTimeout":
		return fmt.Errorf("%w but %s", ErrUnavailable, code)
	}
	return errors.New(code)
}
