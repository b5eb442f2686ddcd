package servers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"
)

// coordinator is the class of Debezium's that logs when a connector begins to stream.
const coordinator = "io.debezium.pipeline.ChangeEventSourceCoordinator"

// Connector is the configuration of one of Debezium's connectors.
type Connector map[string]string

// running is a connector, and how long the log was when it last started.
type running struct {
	Connector
	since int64
}

// NewConnector returns what a connector needs to capture a database on Postgres or
// MySQL, with Debezium's defaults otherwise, and then the given settings. The
// database's name is also that of the connector, its slot and its topic prefix.
func NewConnector(db *Database, settings map[string]string) Connector {
	host, port, _ := net.SplitHostPort(db.server.Addr)
	c := Connector{
		"name": db.Name, "topic.prefix": db.Name, "database.hostname": host, "database.port": port,
		"topic.creation.default.replication.factor": "1", "topic.creation.default.partitions": "1",
	}
	if db.Engine.Name == "postgres" {
		maps.Copy(c, Connector{
			"connector.class": "io.debezium.connector.postgresql.PostgresConnector",
			"database.user":   "postgres", "database.password": "", "database.dbname": db.Name, "database.sslmode": "disable",
			"plugin.name": "pgoutput", "slot.name": db.Name,
		})
	} else {
		maps.Copy(c, Connector{
			"connector.class": "io.debezium.connector.mysql.MySqlConnector",
			"database.user":   "root", "database.password": "", "database.include.list": db.Name,
			"database.server.id":                    strconv.Itoa(1000 + rand.IntN(1<<30)),
			"schema.history.internal":               "io.debezium.storage.file.history.FileSchemaHistory",
			"schema.history.internal.file.filename": db.Name + ".history", // in the worker's folder
		})
	}
	maps.Copy(c, settings)
	return c
}

// Name returns the name by which the worker knows the connector.
func (c Connector) Name() string { return c["name"] }

// Add starts a connector, or restarts the one of that name with these settings.
func (d *Debezium) Add(ctx context.Context, connector Connector) error {
	d.mu.Lock()
	d.connectors[connector.Name()] = running{connector, d.logSize()}
	d.mu.Unlock()
	_, err := d.call(ctx, http.MethodPut, "/connectors/"+connector.Name()+"/config", connector)
	return err
}

// Remove stops a connector. If it is added again, it carries on from its offsets.
func (d *Debezium) Remove(ctx context.Context, name string) error {
	d.mu.Lock()
	delete(d.connectors, name)
	d.mu.Unlock()
	_, err := d.call(ctx, http.MethodDelete, "/connectors/"+name, nil)
	return err
}

// AwaitStreaming returns when a connector has, since it last started, read its
// snapshot if it takes one, and turned to the database's log. Records of the
// snapshot may still be on their way to Kafka. It fails if the connector does.
func (d *Debezium) AwaitStreaming(ctx context.Context, name string) error {
	d.mu.Lock()
	connector := d.connectors[name]
	d.mu.Unlock()
	streaming := regexp.MustCompile(`-` + regexp.QuoteMeta(connector.Connector["topic.prefix"]) +
		`-change-event-source-coordinator\].* Starting streaming`)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for tries := 1; ; tries++ {
		log, err := os.ReadFile(d.LogFile)
		if err != nil || streaming.Match(log[connector.since:]) {
			return err
		}
		if tries%50 == 0 {
			err = d.failure(ctx, name)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("connector %s does not stream: %w\n%s", name, err, lastLines(log))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// failure returns why a connector's task has failed, if it has.
func (d *Debezium) failure(ctx context.Context, name string) error {
	body, err := d.call(ctx, http.MethodGet, "/connectors/"+name+"/status", nil)
	if bytes.Contains(body, []byte("No status found")) { // A distributed worker has yet to start it.
		return nil
	}
	if err != nil {
		return err
	}
	var status struct {
		Tasks []struct{ State, Trace string }
	}
	if err := json.Unmarshal(body, &status); err != nil {
		return err
	}
	for _, task := range status.Tasks {
		if task.State == "FAILED" {
			return fmt.Errorf("its task failed: %.4000s", task.Trace)
		}
	}
	return nil
}

func (d *Debezium) logSize() int64 {
	info, err := os.Stat(d.LogFile)
	if err != nil {
		return 0 // The worker has not started yet.
	}
	return info.Size()
}

// call makes a request of Connect's REST API, with a connector's settings unless they are nil.
func (d *Debezium) call(ctx context.Context, method, path string, settings Connector) ([]byte, error) {
	var body []byte
	if settings != nil {
		body, _ = json.Marshal(settings) // Strings always have an encoding.
	}
	request, err := http.NewRequestWithContext(ctx, method, d.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, body)
	}
	return body, err
}
