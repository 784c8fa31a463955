apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-queues-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-queues.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "What does each queue get, use and wait for?",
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
       "title": "Workload and pod",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Cost",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-cost?${datasource:queryparam}&${cluster:queryparam}"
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
       "title": "What does each queue get, use and wait for?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards held by the queues' own bound pods.",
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
         "expr": "sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
       "description": "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound.",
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
         "expr": "(sum by (cluster) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) unless on (cluster) (cluster:gputally_queue_measured_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`} unless cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Busy",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Busy",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocated, measured for the whole idle window, and not used in it.",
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
            "color": "#E69F00",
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
         "expr": "((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Idle",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Idle",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards that waiting workloads ask for.",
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
         "expr": "sum by (cluster) (cluster:gputally_queue_waiting_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Waiting GPUs",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Waiting GPUs",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Workloads that are pending or have unplaced pods.",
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
         "expr": "sum by (cluster) (cluster:gputally_queue_waiting_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Waiting workloads",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Waiting workloads",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The longest present wait. Absent with none.",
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
         "expr": "max by (cluster) (cluster:gputally_queue_oldest_wait_seconds:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Longest wait",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Longest wait",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "In cards. An empty limit is unlimited. The row with no name is work for a queue that does not exist. A parent's guarantee covers its children's, so none are added up.",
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
            "value": "Guarantee"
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
            "value": "Limit"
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
            "value": "Allocated"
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
            "value": "Busy"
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
            "value": "Idle"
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
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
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
            "value": "Waiting"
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
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Pending workloads"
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
           "options": "Value #H"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Longest wait"
           },
           {
            "id": "unit",
            "value": "s"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #I"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Open"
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
           "options": "queue"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Queues",
              "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&${scheduler:queryparam}&var-queue=${__data.fields.queue:percentencode}&${__url_time_range}"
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
          "displayName": "Allocated"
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_guaranteed_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_limit_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) unless on (cluster, queue) ((cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}) unless on (cluster, queue, flavor) (cluster:gputally_queue_limit_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))",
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}) > 0 or (sum by (cluster, queue) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) unless on (cluster, queue) (cluster:gputally_queue_measured_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`} unless cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))",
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
         "expr": "((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"idle\"})) unless on (cluster, queue) ((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, queue) (sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=~\"active|idle\"}) > 0)))",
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_waiting_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_pending_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "max by (cluster, queue) (cluster:gputally_queue_oldest_wait_seconds:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "H"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_open:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "I"
        }
       ],
       "title": "Queues",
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
            "queue",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G",
            "Value #H",
            "Value #I"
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
           "Value #G": 7,
           "Value #H": 8,
           "Value #I": 9,
           "queue": 0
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
       "title": "Over time",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The chosen queues together.",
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
             "fixedColor": "#009E73",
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
             "fixedColor": "#E69F00",
             "mode": "fixed"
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
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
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
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "E"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "text",
             "mode": "fixed"
            }
           },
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
        "y": 14
       },
       "id": 10,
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
         "expr": "((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"active\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "active",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "idle",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unmeasured\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unmeasured",
         "range": true,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`, state=\"unhealthy\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unhealthy",
         "range": true,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) unless on (cluster) (cluster:gputally_queue_measured_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`} unless cluster:gputally_queue_busy_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "busy",
         "range": true,
         "refId": "E"
        }
       ],
       "title": "Held, by state",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "For the 20 queues that held the most over the range.",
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
           "title": "Queues",
           "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&${scheduler:queryparam}&var-queue=${__field.labels.queue:percentencode}&${__url_time_range}"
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
        "x": 8,
        "y": 14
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
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}} allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_guaranteed_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}} guarantee",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, queue) (cluster:gputally_queue_limit_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) unless on (cluster, queue) ((cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}) unless on (cluster, queue, flavor) (cluster:gputally_queue_limit_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}} limit",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Allocated against guarantee and limit",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards above the guarantee, and an estimate of those that others use. For the 20 queues that held the most over the range.",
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
           "title": "Queues",
           "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&${scheduler:queryparam}&var-queue=${__field.labels.queue:percentencode}&${__url_time_range}"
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
        "y": 14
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
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_borrowed_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}} borrowed",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, queue) (cluster:gputally_queue_lent_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((sum by (cluster, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}} lent",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Borrowed and lent",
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
        "y": 22
       },
       "id": 13,
       "panels": [],
       "title": "Waits and their reasons",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Each workload counts under its first reason.",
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
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 23
       },
       "id": 14,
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
         "expr": "sum by (cluster, reason) (cluster:gputally_queue_waiting_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{reason}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Waiting GPUs by reason",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "`gputally why NAMESPACE/NAME` explains one workload.",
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
            "value": "Workloads"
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
            "value": "GPUs"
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
           "options": "queue"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Queues",
              "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&${scheduler:queryparam}&var-queue=${__data.fields.queue:percentencode}&${__url_time_range}"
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
        "y": 23
       },
       "id": 15,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPUs"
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
         "expr": "(sum by (cluster, queue, reason) (cluster:gputally_queue_waiting_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue, reason) (cluster:gputally_queue_waiting_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`} > 0)",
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
         "expr": "(sum by (cluster, queue, reason) (cluster:gputally_queue_waiting_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue, reason) (cluster:gputally_queue_waiting_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`} > 0)",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        }
       ],
       "title": "Who waits, and why",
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
            "queue",
            "reason",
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
           "queue": 0,
           "reason": 1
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
       "description": "The 20 longest. A line ends when nothing waits.",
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
           "title": "Queues",
           "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&${scheduler:queryparam}&var-queue=${__field.labels.queue:percentencode}&${__url_time_range}"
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
         "unit": "s"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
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
         "expr": "(max by (cluster, queue) (cluster:gputally_queue_oldest_wait_seconds:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})) and on (cluster, queue) (topk by (cluster) (20, avg_over_time((max by (cluster, queue) (cluster:gputally_queue_oldest_wait_seconds:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{queue}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Longest wait by queue",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Quota that is held for pods with no node, and workloads that have no pod at all.",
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
         "expr": "sum by (cluster) (cluster:gputally_queue_unplaced_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unplaced GPUs",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_queue_podless_workloads:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "workloads with no pod",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Admitted but unplaced",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Kueue only. The reason Preempted is a preemption.",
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
         "expr": "sum by (cluster, reason) (cluster:gputally_queue_evictions:increase1h{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{reason}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Evictions in the hour before",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Waiting does not cure their reason. At most 100 rows.",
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
        "y": 39
       },
       "id": 19,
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
         "expr": "topk by (cluster) (100, cluster:gputally_workload_blocked:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Workloads that can never run",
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
            "queue",
            "namespace",
            "workload",
            "workload_kind",
            "reason"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "namespace": 1,
           "queue": 0,
           "reason": 4,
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
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 47
       },
       "id": 20,
       "panels": [],
       "title": "Quotas and workloads",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 100 in these queues that hold the most cards.",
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
            "value": "Held"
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
            "value": "Busy"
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
            "value": "Measured"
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
            "value": "Idle"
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
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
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
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 48
       },
       "id": 21,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Held"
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
         "expr": "(sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (100, (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_queue:group{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})))",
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
         "expr": "((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`}) > 0 or (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`})) unless on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`} unless cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`}))) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (100, (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_queue:group{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})))",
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
         "expr": "(sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (100, (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_queue:group{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})))",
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
         "expr": "(((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"idle\"})) unless on (cluster, namespace, workload, workload_kind) ((sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster, namespace, workload, workload_kind) (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, state=~\"active|idle\"}) > 0)))) and on (cluster, namespace, workload, workload_kind) (topk by (cluster) (100, (sum by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_queue:group{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        }
       ],
       "title": "Workloads",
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
           "Value #A": 3,
           "Value #B": 4,
           "Value #C": 5,
           "Value #D": 6,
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
       "description": "In cards. Only Kueue has flavors.",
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
            "value": "Guarantee"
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
            "value": "Limit"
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
            "value": "Allocated"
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
            "value": "Borrowed"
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
            "value": "Lent"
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
        "w": 10,
        "x": 0,
        "y": 56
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
         "expr": "sum by (cluster, queue, flavor) (cluster:gputally_queue_guaranteed_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue, flavor) (cluster:gputally_queue_limit_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue, flavor) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue, flavor) (cluster:gputally_queue_borrowed_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue, flavor) (cluster:gputally_queue_lent_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        }
       ],
       "title": "Quota by flavor",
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
            "queue",
            "flavor",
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
           "Value #A": 2,
           "Value #B": 3,
           "Value #C": 4,
           "Value #D": 5,
           "Value #E": 6,
           "flavor": 1,
           "queue": 0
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
       "description": "The fair share is Volcano's, and can be an estimate.",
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
            "value": "Fair share"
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
            "value": "Nodes"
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
        "w": 9,
        "x": 10,
        "y": 56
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
         "expr": "cluster:gputally_queue_info:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}",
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_deserved_gpus:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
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
         "expr": "sum by (cluster, queue) (cluster:gputally_queue_bound_nodes:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        }
       ],
       "title": "Hierarchy",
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
            "queue",
            "parent",
            "cohort",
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
           "Value #B": 3,
           "Value #C": 4,
           "cohort": 2,
           "parent": 1,
           "queue": 0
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
       "description": "Where each queue can run.",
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
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 5,
        "x": 19,
        "y": 56
       },
       "id": 24,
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
         "expr": "cluster:gputally_queue_pool_info:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`, queue=~`${queue:regex}`}",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Pools",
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
            "queue",
            "pool"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "pool": 1,
           "queue": 0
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
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Scheduler",
        "multi": false,
        "name": "scheduler",
        "options": [],
        "query": "label_values(cluster:gputally_queue_info:chosen{cluster=~`${cluster:regex}`}, scheduler)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "allValue": ".*",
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
        "label": "Queue",
        "multi": true,
        "name": "queue",
        "options": [],
        "query": "label_values(cluster:gputally_queue_info:chosen{cluster=~`${cluster:regex}`, scheduler=~`${scheduler:regex}`}, queue)",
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
     "title": "gputally / Queues",
     "uid": "gputally-queues",
     "version": 0
    }
