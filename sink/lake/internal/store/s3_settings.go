package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// openS3 finds its settings where AWS's own tools do, and asks no server yet.
func openS3(ctx context.Context, properties map[string]string) (*s3, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("the AWS settings cannot be read: %w", err)
	}
	s := &s3{
		region:      cmp.Or(properties["s3.region"], properties["client.region"], settings.Region, "us-east-1"),
		credentials: settings.Credentials,
	}
	if key := properties["s3.access-key-id"]; key != "" {
		s.credentials = credentials.NewStaticCredentialsProvider(key, properties["s3.secret-access-key"], properties["s3.session-token"])
	}
	endpoint := cmp.Or(properties["s3.endpoint"], os.Getenv("AWS_ENDPOINT_URL_S3"), aws.ToString(settings.BaseEndpoint))
	if endpoint == "" {
		endpoint, s.virtualHost = "https://s3."+s.region+".amazonaws.com", true
	}
	s.endpoint, err = url.Parse(endpoint)
	if err != nil || s.endpoint.Host == "" || s.endpoint.Scheme != "http" && s.endpoint.Scheme != "https" {
		return nil, errors.New("the S3 endpoint is not a URL: set AWS_ENDPOINT_URL to one such as https://HOST:PORT")
	}
	return s, nil
}
