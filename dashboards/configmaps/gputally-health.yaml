apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-health-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-health.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "What is broken, and whom does it hurt?",
     "editable": false,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Fleet",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-fleet?${datasource:queryparam}&${cluster:queryparam}&${pool:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Node and card",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "gputally itself",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-itself?${datasource:queryparam}&${cluster:queryparam}"
      }
     ],
     "panels": [
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "panels": [],
       "title": "What is broken, and whom does it hurt?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards that cannot be used.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 0,
        "y": 1
       },
       "id": 2,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(count by (cluster) (group by (cluster, node, gpu, uuid) (cluster:gputally_incident_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`, verdict=\"failed\"}))) or 0 * group by (cluster) (((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Failed cards",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Failed cards",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards that work, with a finding against them.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#E69F00",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 4,
        "y": 1
       },
       "id": 3,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(count by (cluster) (group by (cluster, node, gpu, uuid) (cluster:gputally_incident_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`, verdict=\"degraded\"}))) or 0 * group by (cluster) (((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Degraded cards",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Degraded cards",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Pods that those cards hurt.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 8,
        "y": 1
       },
       "id": 4,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(count by (cluster) (group by (cluster, namespace, pod) ((cluster:gputally_incident_pod_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})))) or 0 * group by (cluster) (((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Pods hurt",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Pods hurt",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The workloads of those pods.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 12,
        "y": 1
       },
       "id": 5,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(count by (cluster) (group by (cluster, namespace, workload, workload_kind) ((cluster:gputally_incident_workload_gpus:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})))) or 0 * group by (cluster) (((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Workloads hurt",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Workloads hurt",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "All the cards of those workloads, each workload counted once.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 16,
        "y": 1
       },
       "id": 6,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (max by (cluster, namespace, workload, workload_kind) ((cluster:gputally_incident_workload_gpus:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})))) or 0 * group by (cluster) (((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "GPUs at stake",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "GPUs at stake",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "No exporter or no driver answers there, so a broken card may be missing.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#D5381E",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 20,
        "y": 1
       },
       "id": 7,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (1 - ((((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) unless on (cluster, node) (cluster:gputally_source_down:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`, source=\"nvml\"})) or 0 * ((cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Nodes not reporting",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Nodes not reporting",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "What is wrong, whose fault it is, and what to do. At most 500 rows.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "pool"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Pool",
              "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__data.fields.pool:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "gpu"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 5
       },
       "id": 8,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "verdict"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, 2 * cluster:gputally_incident_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`, verdict=\"failed\"} or cluster:gputally_incident_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Cards in trouble",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "pool",
            "node",
            "gpu",
            "verdict",
            "reason",
            "fault",
            "action",
            "uuid"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "action": 6,
           "fault": 5,
           "gpu": 2,
           "node": 1,
           "pool": 0,
           "reason": 4,
           "uuid": 7,
           "verdict": 3
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A row for each card, workload and queue, so the cards do not add up. At most 500 rows.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Workload's GPUs"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "workload"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}&var-workload_kind=${__data.fields.workload_kind:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "queue"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Queues",
              "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&var-scheduler=${__data.fields.scheduler:percentencode}&var-queue=${__data.fields.queue:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "gpu"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 13
       },
       "id": 9,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Workload's GPUs"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, (cluster:gputally_incident_workload_gpus:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Whom they hurt",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "workload",
            "workload_kind",
            "scheduler",
            "queue",
            "node",
            "gpu",
            "reason",
            "Value"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value": 8,
           "gpu": 6,
           "namespace": 0,
           "node": 5,
           "queue": 4,
           "reason": 7,
           "scheduler": 3,
           "workload": 1,
           "workload_kind": 2
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 21
       },
       "id": 10,
       "panels": [],
       "title": "Nodes",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Their exporters do not report. At most 500 rows.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 22
       },
       "id": 11,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": []
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}) and on (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`} == 0))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Silent nodes",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "pool",
            "node"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "node": 1,
           "pool": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards that the device plugin keeps back. At most 500 rows.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Cards"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 22
       },
       "id": 12,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Cards"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, ((cluster:gputally_node_withheld_gpus:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`})) > 0)",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Withheld cards",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "node",
            "Value"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value": 1,
           "node": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The latest of each kind. At most 500 rows.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Last"
           },
           {
            "id": "unit",
            "value": "dateTimeAsIso"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 22
       },
       "id": 13,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Last"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(topk by (cluster) (500, (cluster:gputally_nvswitch_sxid_last_timestamp_seconds:max{cluster=~`${cluster:regex}`, node=~`${node:regex}`}) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, node=~`${node:regex}`, pool=~`${pool:regex}`}))) * 1000",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "NVSwitch errors",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "node",
            "sxid",
            "Value"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value": 2,
           "node": 0,
           "sxid": 1
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 30
       },
       "id": 14,
       "panels": [],
       "title": "Whole pools over time, whichever nodes are chosen",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "As their exporters judge.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 70,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "stepAfter",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "normal"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "A"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 31
       },
       "id": 15,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_gpu_health_status:pool_sum{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, verdict=\"degraded\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "degraded",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_gpu_health_status:pool_sum{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, verdict=\"failed\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "failed",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Cards by verdict",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Out of service in the ledger. The 20 pools with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 31
       },
       "id": 16,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})) and on (cluster, pool) (topk by (cluster) (20, avg_over_time((sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Unhealthy GPUs by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A line while there are any.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 31
       },
       "id": 17,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "count by (cluster, reason) (cluster:gputally_incident_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{reason}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Incidents by reason",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Seen in the 5 minutes before.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 39
       },
       "id": 18,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, xid) (cluster:gputally_gpu_recent_xid:pool_count{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "Xid {{xid}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Cards with a recent Xid",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A card can have several reasons. A power cap under load is normal.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 39
       },
       "id": 19,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, reason) (cluster:gputally_gpu_throttled:pool_sum{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{reason}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Cards with clocks lowered",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 20 hottest pools over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Pool",
           "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__field.labels.pool:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "celsius"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 39
       },
       "id": 20,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(max by (cluster, pool) (cluster:gputally_gpu_temperature_celsius:pool_max{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) and on (cluster, pool) (topk by (cluster) (20, avg_over_time((max by (cluster, pool) (cluster:gputally_gpu_temperature_celsius:pool_max{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pool}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Hottest card by pool",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 47
       },
       "id": 21,
       "panels": [],
       "title": "Suspicions, in the whole cluster",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Workloads whose cards spin and do no work. /api/v1/incidents has the evidence.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "workload"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}&var-workload_kind=${__data.fields.workload_kind:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 48
       },
       "id": 22,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": []
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, cluster:gputally_workload_suspected_hang:chosen{cluster=~`${cluster:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Suspected hangs",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "workload",
            "workload_kind"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "namespace": 0,
           "workload": 1,
           "workload_kind": 2
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards that seem to hold their workload back. /api/v1/incidents has the evidence.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "workload"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}&var-workload_kind=${__data.fields.workload_kind:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "gpu"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 48
       },
       "id": 23,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": []
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "topk by (cluster) (500, cluster:gputally_workload_suspected_straggler:chosen{cluster=~`${cluster:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Suspected stragglers",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "workload",
            "workload_kind",
            "node",
            "gpu"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "gpu": 4,
           "namespace": 0,
           "node": 3,
           "workload": 1,
           "workload_kind": 2
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      }
     ],
     "refresh": "1m",
     "schemaVersion": 39,
     "tags": [
      "gputally"
     ],
     "templating": {
      "list": [
       {
        "hide": 0,
        "includeAll": false,
        "label": "Data source",
        "multi": false,
        "name": "datasource",
        "options": [],
        "query": "prometheus",
        "refresh": 1,
        "sort": 1,
        "type": "datasource"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Cluster",
        "multi": false,
        "name": "cluster",
        "options": [],
        "query": "label_values(gputally_build_info, cluster)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "allValue": ".+",
        "current": {
         "text": "All",
         "value": "$__all"
        },
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": true,
        "label": "Pool",
        "multi": true,
        "name": "pool",
        "options": [],
        "query": "label_values(cluster:gputally_pool_nodes:chosen{cluster=~`${cluster:regex}`}, pool)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "allValue": ".+",
        "current": {
         "text": "All",
         "value": "$__all"
        },
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": true,
        "label": "Node",
        "multi": true,
        "name": "node",
        "options": [],
        "query": "label_values(cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}, node)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-6h",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Health",
     "uid": "gputally-health",
     "version": 0
    }
