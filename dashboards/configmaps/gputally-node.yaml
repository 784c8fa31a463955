apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-node-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-node.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "How are this node's cards?",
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
       "url": "/d/gputally-fleet?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Shared GPUs",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-shared?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Health",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-health?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}"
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
       "title": "How are this node's cards?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "1 if the card answered. Absent while the driver cannot be read at all.",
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
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_up{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Cards answering",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Cards answering",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards with that verdict.",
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
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid, verdict) (gputally_gpu_health_status{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`, verdict!=\"healthy\"}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Degraded or failed",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Degraded or failed",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The sum of all shares.",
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
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Allocated",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Allocated",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Of the cards that report it.",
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
           }
          ]
         },
         "unit": "percentunit"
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
         "expr": "avg by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Mean use",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Mean use",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Of the cards that report it.",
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
           }
          ]
         },
         "unit": "watt"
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
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_power_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Power",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Power",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The highest die temperature.",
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
           }
          ]
         },
         "unit": "celsius"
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
         "expr": "max by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Hottest",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Hottest",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "An empty cell is a reading that the card does not give.",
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
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Answers"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "text",
             "mode": "fixed"
            }
           },
           {
            "id": "mappings",
            "value": [
             {
              "options": {
               "0": {
                "color": "#D5381E",
                "text": "no"
               },
               "1": {
                "color": "#009E73",
                "text": "yes"
               }
              },
              "type": "value"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Allocated"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Use"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory"
           },
           {
            "id": "unit",
            "value": "bytes"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Power"
           },
           {
            "id": "unit",
            "value": "watt"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #H"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Temperature"
           },
           {
            "id": "unit",
            "value": "celsius"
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
          "desc": false,
          "displayName": "gpu"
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
         "expr": "group by (cluster, node, gpu, uuid, model) (gputally_gpu_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, verdict, reason, fault, action) (gputally_gpu_health_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_up{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_power_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "H"
        }
       ],
       "title": "Cards",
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
            "gpu",
            "model",
            "verdict",
            "reason",
            "action",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G",
            "Value #H"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #C": 6,
           "Value #D": 7,
           "Value #E": 8,
           "Value #F": 9,
           "Value #G": 10,
           "Value #H": 11,
           "action": 5,
           "gpu": 1,
           "model": 2,
           "node": 0,
           "reason": 4,
           "verdict": 3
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
        "y": 13
       },
       "id": 9,
       "panels": [],
       "title": "Who holds and uses them",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A reason marks one that runs on a card it was not given. Workloads come from the aggregator.",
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
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Share"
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
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Compute"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory"
           },
           {
            "id": "unit",
            "value": "bytes"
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
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}&var-workload_kind=${__data.fields.workload_kind:percentencode}&var-pod=${__data.fields.pod:percentencode}&${__url_time_range}"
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
        "y": 14
       },
       "id": 10,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": false,
          "displayName": "gpu"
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
         "expr": "(\n  (max by (cluster, node, gpu, uuid, namespace, pod, container, mode) (gputally_container_allocation_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))\n  * on (cluster, namespace, pod) group_left (workload, workload_kind)\n  topk by (cluster, namespace, pod) (1, cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`})\n)\nor on (cluster, namespace, pod)\n(max by (cluster, node, gpu, uuid, namespace, pod, container, mode) (gputally_container_allocation_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, reason) (gputally_container_unallocated_use{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        }
       ],
       "title": "Containers",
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
            "gpu",
            "namespace",
            "workload",
            "workload_kind",
            "pod",
            "container",
            "mode",
            "reason",
            "Value #C",
            "Value #D",
            "Value #E"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #C": 8,
           "Value #D": 9,
           "Value #E": 10,
           "container": 5,
           "gpu": 0,
           "mode": 6,
           "namespace": 1,
           "pod": 4,
           "reason": 7,
           "workload": 2,
           "workload_kind": 3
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
       "description": "Of the whole card. Processes in no pod are part of what no container explains.",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 22
       },
       "id": 11,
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
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_unattributed_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} unattributed",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_host_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} in no pod",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Compute by container",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Processes in no pod are part of what no container explains.",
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
         "unit": "bytes"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 22
       },
       "id": 12,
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
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_unattributed_memory_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} unattributed",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_host_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} in no pod",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Memory by container",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Only from an exporter with --per-process.",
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
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Compute"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory"
           },
           {
            "id": "unit",
            "value": "bytes"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Encoder"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Decoder"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 30
       },
       "id": 13,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Memory"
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
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, pid, command) (gputally_process_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, pid, command) (gputally_process_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, pid, command) (gputally_process_encoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, pid, command) (gputally_process_decoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        }
       ],
       "title": "Processes",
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
            "gpu",
            "namespace",
            "pod",
            "container",
            "pid",
            "command",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 6,
           "Value #B": 7,
           "Value #C": 8,
           "Value #D": 9,
           "command": 5,
           "container": 3,
           "gpu": 0,
           "namespace": 1,
           "pid": 4,
           "pod": 2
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
        "y": 38
       },
       "id": 14,
       "panels": [],
       "title": "Compute",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "kernel: Time with a kernel running: the mean of the driver's samples over the interval, or its latest figure where it keeps none. engine: Time with any work running, over the interval (GPM).",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 39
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} kernel",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_graphics_engine_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} engine",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Use",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Time with a warp on an SM, averaged over SMs, over the interval (GPM).",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 39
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_sm_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "SM activity",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Resident warps over the most that fit, over the interval (GPM).",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 39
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_sm_occupancy_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "SM occupancy",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Time with tensor cores working, over the interval (GPM).",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 47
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_tensor_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Tensor activity",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "FP16: Time with the FP16 pipe working, over the interval (GPM). FP32: Time with the FP32 pipe working, over the interval (GPM). FP64: Time with the FP64 pipe working, over the interval (GPM).",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 47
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fp16_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} FP16",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fp32_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} FP32",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fp64_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} FP64",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Floating-point pipes",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "encoder: Video encoder use. decoder: Video decoder use.",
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 47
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
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_encoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} encoder",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_decoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} decoder",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Video engines",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 55
       },
       "id": 21,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Memory in use, less the driver's reservation. total: Physical memory. reserved: Memory that the driver keeps for itself.",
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
           "unit": "bytes"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           },
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "C"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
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
          "y": 56
         },
         "id": 22,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} total",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_reserved_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} reserved",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "Memory in use",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "time: Time with memory being read or written. Not how full it is. of peak: Memory bandwidth used, of its peak, over the interval (GPM).",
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
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 56
         },
         "id": 23,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_bandwidth_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} time",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_dram_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} of peak",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "Memory bandwidth",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "BAR1 address space in use. total: BAR1 address space.",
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
           "unit": "bytes"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 56
         },
         "id": 24,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_bar1_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_bar1_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} total",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "BAR1",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "Memory",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 56
       },
       "id": 25,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Power draw. limit: The enforced power limit.",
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
           "unit": "watt"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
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
          "y": 57
         },
         "id": 26,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_power_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_power_limit_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} limit",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "Power draw",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Energy used since the driver was loaded.",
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
           "unit": "watt"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 57
         },
         "id": 27,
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
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_energy_joules_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Mean power, from the energy counter",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Intended fan speed. It can exceed 1.",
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
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 57
         },
         "id": 28,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fan_speed_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Fan",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Die temperature. maximum: Die temperature above which the driver lowers clocks. slowdown: Temperature at which the hardware slows down. shutdown: Temperature at which the card shuts down.",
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
           "unit": "celsius"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           },
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "C"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           },
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "D"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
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
          "y": 65
         },
         "id": 29,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_max_operating_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} maximum",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_slowdown_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} slowdown",
           "range": true,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_shutdown_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} shutdown",
           "range": true,
           "refId": "D"
          }
         ],
         "title": "Die temperature",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Memory temperature. maximum: Memory temperature above which the driver lowers clocks.",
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
           "unit": "celsius"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 65
         },
         "id": 30,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_max_operating_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} maximum",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "Memory temperature",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Degrees left before the driver lowers clocks (T.Limit), on cards with relative limits. slowdown: The temperature margin at which the hardware slows down. shutdown: The temperature margin at which the card shuts down.",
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
           "unit": "celsius"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           },
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "C"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 65
         },
         "id": 31,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_margin_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_slowdown_margin_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} slowdown",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_shutdown_margin_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} shutdown",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "Temperature margin",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "Power and heat",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 57
       },
       "id": 32,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "SM clock.",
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
           "unit": "hertz"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 58
         },
         "id": 33,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_sm_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "SM clock",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "memory: Memory clock. graphics: Graphics clock. video: Video engine clock.",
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
           "unit": "hertz"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 58
         },
         "id": 34,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} memory",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_graphics_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} graphics",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_video_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} video",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "Other clocks",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "P-state, from 0 (fastest) to 15.",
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
          "y": 58
         },
         "id": 35,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_performance_state{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Performance state",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Whether anything lowers the card's clocks. A power cap under load is normal.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "fixedColor": "text",
            "mode": "fixed"
           },
           "custom": {
            "fillOpacity": 70,
            "lineWidth": 0
           },
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "#009E73",
               "text": "no"
              },
              "1": {
               "color": "#E69F00",
               "text": "yes"
              }
             },
             "type": "value"
            }
           ],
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
          "w": 12,
          "x": 0,
          "y": 66
         },
         "id": 36,
         "links": [],
         "options": {
          "alignValue": "left",
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "mergeValues": true,
          "rowHeight": 0.9,
          "showValue": "auto",
          "tooltip": {
           "mode": "single"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_throttled{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Clocks lowered",
         "transformations": [],
         "transparent": false,
         "type": "state-timeline"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Time with clocks lowered. Reasons can overlap.",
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
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 12,
          "x": 12,
          "y": 66
         },
         "id": 37,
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
           "expr": "max by (cluster, node, gpu, uuid, reason) (rate(gputally_gpu_throttled_seconds_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} {{reason}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Time with clocks lowered",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "Clocks",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 58
       },
       "id": 38,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "sent: PCIe traffic from the card: over the interval (GPM), or 20 ms with --pcie-throughput. received: PCIe traffic to the card: over the interval (GPM), or 20 ms with --pcie-throughput.",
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
           "unit": "Bps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 59
         },
         "id": 39,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_transmit_bytes_per_second{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} sent",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_receive_bytes_per_second{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} received",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "PCIe traffic",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "PCIe link width now. most: The widest PCIe link possible.",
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
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 59
         },
         "id": 40,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_lanes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_max_lanes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} most",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "PCIe width",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "PCIe generation now. It drops at idle. most: The most that card and host allow.",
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
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 59
         },
         "id": 41,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_generation{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_pcie_max_generation{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} most",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "PCIe speed",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "sent: Data sent over all NVLinks. received: Data received over all NVLinks.",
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
           "unit": "Bps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 67
         },
         "id": 42,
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
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_transmit_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} sent",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_receive_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} received",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "NVLink traffic",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "NVLinks that are up. None is, with no bridge. all: NVLinks that the card has.",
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
          "overrides": [
           {
            "matcher": {
             "id": "byFrameRefID",
             "options": "B"
            },
            "properties": [
             {
              "id": "custom.lineStyle",
              "value": {
               "dash": [
                10,
                10
               ],
               "fill": "dash"
              }
             },
             {
              "id": "custom.fillOpacity",
              "value": 0
             },
             {
              "id": "custom.stacking",
              "value": {
               "group": "A",
               "mode": "none"
              }
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 67
         },
         "id": 43,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_nvlinks_active{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_nvlinks{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} all",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "NVLinks up",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "On systems with NVSwitch. A status of 0 is success.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "State"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "1": {
                  "color": "#D5381E",
                  "text": "not started"
                 },
                 "2": {
                  "color": "#E69F00",
                  "text": "joining"
                 },
                 "3": {
                  "color": "#009E73",
                  "text": "done"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #B"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Status"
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
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Health"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "1": {
                  "color": "#009E73",
                  "text": "healthy"
                 },
                 "2": {
                  "color": "#D5381E",
                  "text": "unhealthy"
                 },
                 "3": {
                  "color": "#E69F00",
                  "text": "limited"
                 }
                },
                "type": "value"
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
          "y": 67
         },
         "id": 44,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fabric_state{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fabric_status{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_fabric_health{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          }
         ],
         "title": "NVLink fabric",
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
              "gpu",
              "Value #A",
              "Value #B",
              "Value #C"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 1,
             "Value #B": 2,
             "Value #C": 3,
             "gpu": 0
            }
           }
          }
         ],
         "transparent": false,
         "type": "table"
        }
       ],
       "title": "PCIe and NVLink",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 59
       },
       "id": 45,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Ports that were up, and are down or have lately lost their link.",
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
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 60
         },
         "id": 46,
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
           "expr": "max by (cluster, node, device, port, verdict, reason, fault, action) (gputally_node_finding_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, device!=\"\"})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Ports in trouble",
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
              "device",
              "port",
              "reason"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "device": 0,
             "port": 1,
             "reason": 2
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
         "description": "Empty on a node without RDMA. A port with no cable is down, which is no fault.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "fixedColor": "text",
            "mode": "fixed"
           },
           "custom": {
            "fillOpacity": 70,
            "lineWidth": 0
           },
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "text",
               "text": "down"
              },
              "1": {
               "color": "#009E73",
               "text": "up"
              }
             },
             "type": "value"
            }
           ],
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
          "y": 60
         },
         "id": 47,
         "links": [],
         "options": {
          "alignValue": "left",
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "mergeValues": true,
          "rowHeight": 0.9,
          "showValue": "auto",
          "tooltip": {
           "mode": "single"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (gputally_rdma_port_up{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Port state",
         "transformations": [],
         "transparent": false,
         "type": "state-timeline"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "A port below its peers has trained at a lower speed or width.",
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
           "unit": "Bps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 60
         },
         "id": 48,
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
           "expr": "max by (cluster, node, device, port) (gputally_rdma_port_rate_bytes_per_second{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Port rate",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "On mlx5, other traffic is not counted.",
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
           "unit": "Bps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 68
         },
         "id": 49,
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
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_transmit_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} sent",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_receive_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} received",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "RDMA traffic",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "New errors on the link.",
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
           "unit": "cps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 68
         },
         "id": 50,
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
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_link_downed_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} link lost",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_link_error_recoveries_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} link retrained",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_symbol_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} symbol errors",
           "range": true,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_receive_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} receive errors",
           "range": true,
           "refId": "D"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_transmit_discards_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} discards",
           "range": true,
           "refId": "E"
          }
         ],
         "title": "Port errors",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "From mlx5's own counters.",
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
           "unit": "cps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 68
         },
         "id": 51,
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
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_ack_timeouts_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} timeouts",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_sequence_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} out of order",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_congestion_notices_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} congestion notices",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "Retries and congestion",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Ticks without credit from the switch.",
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
           "unit": "cps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 76
         },
         "id": 52,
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
           "expr": "max by (cluster, node, device, port) (rate(gputally_rdma_transmit_wait_ticks_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{device}}/{{port}} ",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Waiting to send",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "What it is, and its state in the kernel's words.",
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
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 16,
          "x": 8,
          "y": 76
         },
         "id": 53,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": [
           {
            "desc": false,
            "displayName": "device"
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
           "expr": "max by (cluster, node, device, port, link_layer, state, physical_state, pci_address) (gputally_rdma_port_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Ports",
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
              "device",
              "port",
              "link_layer",
              "state",
              "physical_state",
              "pci_address"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "device": 0,
             "link_layer": 2,
             "pci_address": 5,
             "physical_state": 4,
             "port": 1,
             "state": 3
            }
           }
          }
         ],
         "transparent": false,
         "type": "table"
        }
       ],
       "title": "InfiniBand and RoCE",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 60
       },
       "id": 54,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Each finding that counts now, not only the worst.",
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
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 24,
          "x": 0,
          "y": 61
         },
         "id": 55,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": [
           {
            "desc": false,
            "displayName": "gpu"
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
           "expr": "max by (cluster, node, gpu, uuid, verdict, reason, fault, action) (gputally_gpu_finding_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Findings",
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
              "gpu",
              "verdict",
              "reason",
              "fault",
              "action"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "action": 4,
             "fault": 3,
             "gpu": 0,
             "reason": 2,
             "verdict": 1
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
         "description": "A gap is a time for which nothing can be said.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "fixedColor": "text",
            "mode": "fixed"
           },
           "custom": {
            "fillOpacity": 70,
            "lineWidth": 0
           },
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "#009E73",
               "text": "healthy"
              },
              "1": {
               "color": "#E69F00",
               "text": "degraded"
              },
              "2": {
               "color": "#D5381E",
               "text": "failed"
              }
             },
             "type": "value"
            }
           ],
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
          "y": 69
         },
         "id": 56,
         "links": [],
         "options": {
          "alignValue": "left",
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "mergeValues": true,
          "rowHeight": 0.9,
          "showValue": "auto",
          "tooltip": {
           "mode": "single"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "0 * (max by (cluster, node, gpu, uuid) (gputally_gpu_health_status{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`, verdict=\"healthy\"}) == 1) or 1 * (max by (cluster, node, gpu, uuid) (gputally_gpu_health_status{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`, verdict=\"degraded\"}) == 1) or 2 * (max by (cluster, node, gpu, uuid) (gputally_gpu_health_status{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`, verdict=\"failed\"}) == 1)",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Verdict",
         "transformations": [],
         "transparent": false,
         "type": "state-timeline"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "New memory errors.",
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
           "unit": "cps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 69
         },
         "id": 57,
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
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_ecc_corrected_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} corrected",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_ecc_uncorrected_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} uncorrected",
           "range": true,
           "refId": "B"
          }
         ],
         "title": "ECC errors",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "New errors on PCIe, and over all of a card's NVLinks.",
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
           "unit": "cps"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 69
         },
         "id": 58,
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
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_pcie_replays_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} PCIe replays",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_replays_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} NVLink replays",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_recoveries_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} NVLink recoveries",
           "range": true,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_packet_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval])) or max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_crc_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`}[$__rate_interval]))",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} NVLink CRC or packet errors",
           "range": true,
           "refId": "D"
          }
         ],
         "title": "Link errors",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Counts over the card's life. Cards before Ampere retire pages; later ones remap rows.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "ECC corrected"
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
             "options": "Value #B"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "ECC uncorrected"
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
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Rows, correctable"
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
             "options": "Value #D"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Rows, uncorrectable"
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
             "options": "Value #E"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Pages, single-bit"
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
             "options": "Value #F"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Pages, double-bit"
             },
             {
              "id": "unit",
              "value": "none"
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 12,
          "x": 0,
          "y": 77
         },
         "id": 59,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_ecc_lifetime_corrected_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_ecc_lifetime_uncorrected_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_remapped_rows_correctable_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_remapped_rows_uncorrectable_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "D"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_retired_pages_single_bit_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "E"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_retired_pages_double_bit_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "F"
          }
         ],
         "title": "Memory wear",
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
              "gpu",
              "Value #A",
              "Value #B",
              "Value #C",
              "Value #D",
              "Value #E",
              "Value #F"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 1,
             "Value #B": 2,
             "Value #C": 3,
             "Value #D": 4,
             "Value #E": 5,
             "Value #F": 6,
             "gpu": 0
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
         "description": "What waits for a reset, and what the driver asks for.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Remap pending"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#009E73",
                  "text": "no"
                 },
                 "1": {
                  "color": "#D5381E",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #B"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Remap failed"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#009E73",
                  "text": "no"
                 },
                 "1": {
                  "color": "#D5381E",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Retirement pending"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#009E73",
                  "text": "no"
                 },
                 "1": {
                  "color": "#D5381E",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #D"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "SRAM over threshold"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#009E73",
                  "text": "no"
                 },
                 "1": {
                  "color": "#D5381E",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #E"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Driver asks for"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#009E73",
                  "text": "nothing"
                 },
                 "1": {
                  "color": "#D5381E",
                  "text": "reset"
                 },
                 "2": {
                  "color": "#D5381E",
                  "text": "reboot"
                 },
                 "3": {
                  "color": "#D5381E",
                  "text": "drain peer traffic"
                 },
                 "4": {
                  "color": "#D5381E",
                  "text": "drain and reset"
                 },
                 "5": {
                  "color": "#D5381E",
                  "text": "IMEX recovery"
                 },
                 "6": {
                  "color": "#D5381E",
                  "text": "bus reset"
                 },
                 "7": {
                  "color": "#D5381E",
                  "text": "system reboot"
                 }
                },
                "type": "value"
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
          "y": 77
         },
         "id": 60,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_row_remap_pending{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_row_remap_failed{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_page_retirement_pending{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_sram_threshold_exceeded{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "D"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_recovery_action{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "E"
          }
         ],
         "title": "Repairs",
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
              "gpu",
              "Value #A",
              "Value #B",
              "Value #C",
              "Value #D",
              "Value #E"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 1,
             "Value #B": 2,
             "Value #C": 3,
             "Value #D": 4,
             "Value #E": 5,
             "gpu": 0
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
         "description": "Counted since the exporter started.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Count"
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
             "options": "Value #B"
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
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 85
         },
         "id": 61,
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
           "expr": "max by (cluster, node, gpu, uuid, xid) (gputally_gpu_xid_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, gpu, uuid, xid) (gputally_gpu_xid_last_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          }
         ],
         "title": "Xids",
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
              "gpu",
              "xid",
              "Value #A",
              "Value #B"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 2,
             "Value #B": 3,
             "gpu": 0,
             "xid": 1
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
         "description": "Counted since the exporter started.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Count"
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
             "options": "Value #B"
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
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 8,
          "y": 85
         },
         "id": 62,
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
           "expr": "max by (cluster, node, pci_address, sxid) (gputally_nvswitch_sxid_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, pci_address, sxid) (gputally_nvswitch_sxid_last_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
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
              "pci_address",
              "sxid",
              "Value #A",
              "Value #B"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 2,
             "Value #B": 3,
             "pci_address": 0,
             "sxid": 1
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
         "description": "Counted since the exporter started.",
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
             "options": "Value #A"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Count"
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
             "options": "Value #B"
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
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 85
         },
         "id": 63,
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
           "expr": "max by (cluster, node, pci_address, xid) (gputally_unknown_gpu_xid_errors_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, pci_address, xid) (gputally_unknown_gpu_xid_last_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          }
         ],
         "title": "Xids of unknown cards",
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
              "pci_address",
              "xid",
              "Value #A",
              "Value #B"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #A": 2,
             "Value #B": 3,
             "pci_address": 0,
             "xid": 1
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
         "description": "When the kernel last logged `RmInitAdapter failed` for a card that has not answered since.",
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
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 0,
          "y": 93
         },
         "id": 64,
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
           "expr": "(max by (cluster, node, pci_address) (gputally_gpu_init_failure_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Cards that failed to start",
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
              "pci_address",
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
             "pci_address": 0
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
         "description": "0 if Xids can go unseen: the kernel log is unread, and NVML sends no events, or none of MIG instances.",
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
              "value": "Watched"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#D5381E",
                  "text": "no"
                 },
                 "1": {
                  "color": "#009E73",
                  "text": "yes"
                 }
                },
                "type": "value"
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
          "y": 93
         },
         "id": 65,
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
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_xids_watched{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Xids watched",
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
              "gpu",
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
             "gpu": 0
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
         "description": "What a return to the vendor needs. Absent on cards that have neither number, as GeForce.",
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
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 8,
          "x": 16,
          "y": 93
         },
         "id": 66,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": [
           {
            "desc": false,
            "displayName": "gpu"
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
           "expr": "max by (cluster, node, gpu, uuid, serial_number, board_part_number) (gputally_gpu_board_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Boards",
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
              "gpu",
              "serial_number",
              "board_part_number"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "board_part_number": 2,
             "gpu": 0,
             "serial_number": 1
            }
           }
          }
         ],
         "transparent": false,
         "type": "table"
        }
       ],
       "title": "Errors",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 61
       },
       "id": 67,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Since the served figures were collected.",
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
             }
            ]
           },
           "unit": "s"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 4,
          "w": 4,
          "x": 0,
          "y": 62
         },
         "id": 68,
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
           "expr": "time() - max by (cluster) (gputally_snapshot_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": true,
           "legendFormat": "Data age",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Data age",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "How long the last collection took.",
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
             }
            ]
           },
           "unit": "s"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 4,
          "w": 4,
          "x": 4,
          "y": 62
         },
         "id": 69,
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
           "expr": "max by (cluster) (gputally_cycle_duration_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": true,
           "legendFormat": "Cycle time",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Cycle time",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "1 while NVML is let go of for maintenance.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "thresholds"
           },
           "custom": {},
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "text",
               "text": "no"
              },
              "1": {
               "color": "#E69F00",
               "text": "yes"
              }
             },
             "type": "value"
            }
           ],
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
          "h": 4,
          "w": 4,
          "x": 8,
          "y": 62
         },
         "id": 70,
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
           "expr": "max by (cluster) (gputally_nvml_released{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": true,
           "legendFormat": "NVML let go of",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "NVML let go of",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Worker processes started again within the range.",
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
          "x": 12,
          "y": 62
         },
         "id": 71,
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
           "expr": "round(max by (cluster) (increase(gputally_nvml_worker_starts_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__range])))",
           "format": "time_series",
           "instant": true,
           "legendFormat": "NVML restarts",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "NVML restarts",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Pods met within the range whose sharing annotation cannot be read.",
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
          "x": 16,
          "y": 62
         },
         "id": 72,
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
           "expr": "round(max by (cluster) (increase(gputally_unreadable_annotations_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__range])))",
           "format": "time_series",
           "instant": true,
           "legendFormat": "Unreadable annotations",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Unreadable annotations",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "1 if any of the data comes from a simulation.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "thresholds"
           },
           "custom": {},
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "text",
               "text": "real"
              },
              "1": {
               "color": "#E69F00",
               "text": "simulated"
              }
             },
             "type": "value"
            }
           ],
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
          "h": 4,
          "w": 4,
          "x": 20,
          "y": 62
         },
         "id": 73,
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
           "expr": "max by (cluster) (gputally_simulated{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": true,
           "legendFormat": "Data",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Data",
         "transformations": [],
         "transparent": false,
         "type": "stat"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "What depends on a source that is down is absent.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "fixedColor": "text",
            "mode": "fixed"
           },
           "custom": {
            "fillOpacity": 70,
            "lineWidth": 0
           },
           "links": [],
           "mappings": [
            {
             "options": {
              "0": {
               "color": "#D5381E",
               "text": "down"
              },
              "1": {
               "color": "#009E73",
               "text": "up"
              }
             },
             "type": "value"
            }
           ],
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
          "w": 12,
          "x": 0,
          "y": 66
         },
         "id": 74,
         "links": [],
         "options": {
          "alignValue": "left",
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "mergeValues": true,
          "rowHeight": 0.9,
          "showValue": "auto",
          "tooltip": {
           "mode": "single"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, source) (gputally_source_up{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "{{source}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "Sources",
         "transformations": [],
         "transparent": false,
         "type": "state-timeline"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Allocations that cannot be put on a card.",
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
              "value": "Count"
             },
             {
              "id": "unit",
              "value": "none"
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 12,
          "x": 12,
          "y": 66
         },
         "id": 75,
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
           "expr": "max by (cluster, node, namespace, pod, container, reason) (gputally_container_unresolved_allocations{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          }
         ],
         "title": "Unresolved allocations",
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
              "pod",
              "container",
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
             "Value": 4,
             "container": 2,
             "namespace": 0,
             "pod": 1,
             "reason": 3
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
         "description": "Only a vGPU guest has a licence.",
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
             "options": "Value #B"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Licensed"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#D5381E",
                  "text": "no"
                 },
                 "1": {
                  "color": "#009E73",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Licence ends"
             },
             {
              "id": "unit",
              "value": "dateTimeAsIso"
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 24,
          "x": 0,
          "y": 74
         },
         "id": 76,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": [
           {
            "desc": false,
            "displayName": "gpu"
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
           "expr": "max by (cluster, node, gpu, uuid, model, name, pci_bus_id, minor, driver_version, cuda_version, virtualization) (gputally_gpu_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_licensed{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_license_expiry_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`, gpu=~`${gpu:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          }
         ],
         "title": "Identity",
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
              "gpu",
              "uuid",
              "name",
              "pci_bus_id",
              "minor",
              "driver_version",
              "cuda_version",
              "virtualization",
              "Value #B",
              "Value #C"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #B": 8,
             "Value #C": 9,
             "cuda_version": 6,
             "driver_version": 5,
             "gpu": 0,
             "minor": 4,
             "name": 2,
             "pci_bus_id": 3,
             "uuid": 1,
             "virtualization": 7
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
         "description": "Missing cards are on the bus, and the driver does not list them.",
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
          "w": 24,
          "x": 0,
          "y": 82
         },
         "id": 77,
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
           "expr": "max by (cluster, node) (gputally_node_expected_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "expected",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node) (gputally_node_missing_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "missing",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node) (gputally_node_passthrough_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "kept for virtual machines",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "Cards on the PCI bus",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "Driver and exporter",
       "type": "row"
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
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Node",
        "multi": false,
        "name": "node",
        "options": [],
        "query": "label_values(gputally_build_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`}, node)",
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
        "label": "GPU",
        "multi": true,
        "name": "gpu",
        "options": [],
        "query": "label_values(gputally_gpu_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}, gpu)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-3h",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Node and card",
     "uid": "gputally-node",
     "version": 0
    }
