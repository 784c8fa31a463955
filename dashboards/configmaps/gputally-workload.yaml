apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-workload-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-workload.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "Is my job using what it holds?",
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
       "title": "Queues",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}"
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
       "url": "/d/gputally-health?${datasource:queryparam}&${cluster:queryparam}"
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
       "url": "/d/gputally-cost?${datasource:queryparam}&${cluster:queryparam}&${namespace:queryparam}"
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
       "title": "Is my job using what it holds?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards held by all its bound pods.",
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
         "expr": "sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Held",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Held",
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
         "expr": "(sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) unless on (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`} unless cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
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
       "description": "Busy cards over measured cards. Above 100%, it uses more than its share of a card.",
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
         "expr": "((sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) unless on (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`} unless cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))) / on (cluster) ((sum by (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) > 0)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Use of what is measured",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Use of what is measured",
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
         "expr": "((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=~\"active|idle\"}) > 0)))",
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
       "description": "Allocated, and not known to be either active or idle.",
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
            "color": "#9AA0A6",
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
         "expr": "sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unmeasured\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Unmeasured",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unmeasured",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Lost, withheld, or in need of a reset or replacement.",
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
            "color": "#D5381E",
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
         "expr": "sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unhealthy\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Unhealthy",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unhealthy",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The whole workload, whichever pods are chosen.",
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
        "w": 12,
        "x": 0,
        "y": 5
       },
       "id": 8,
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
         "expr": "((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"active\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=~\"active|idle\"}) > 0)))",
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
         "expr": "((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=~\"active|idle\"}) > 0)))",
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
         "expr": "sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unmeasured\"})",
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
         "expr": "sum by (cluster) (cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, state=\"unhealthy\"})",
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
         "expr": "(sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) unless on (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`} unless cluster:gputally_workload_busy_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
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
       "description": "In use by all its pods. With some unmeasured, a lower bound.",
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
        "w": 6,
        "x": 12,
        "y": 5
       },
       "id": 9,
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
         "expr": "(sum by (cluster) (cluster:gputally_workload_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_workload_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) unless on (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`} unless cluster:gputally_workload_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "used",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "GPU memory",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Of its cards; a shared card's is split by shares.",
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
        "w": 6,
        "x": 18,
        "y": 5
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
         "expr": "(sum by (cluster) (cluster:gputally_workload_power_watts:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_workload_power_watts:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) unless on (cluster) (cluster:gputally_workload_measured_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`} unless cluster:gputally_workload_power_watts:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "power",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Power",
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
        "y": 13
       },
       "id": 11,
       "panels": [],
       "title": "Rank against rank",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Over every measured container and card. Ranks that keep step lie close together.",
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
         "expr": "max by (cluster) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "busiest",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "quantile by (cluster) (0.5, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "median",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "min by (cluster) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "least busy",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Spread of compute use",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Compute use by its processes, of the whole card. The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 14
       },
       "id": 13,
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
         "expr": "((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time(((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Compute by rank",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Memory held by its processes. The 32 highest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "bytes"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 14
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
         "expr": "((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (topk by (cluster) (32, avg_over_time(((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Memory by rank",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "One row for each container and card: the 200 least busy, unmeasured ones first.",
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
           "options": "Value #B"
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
           "options": "Value #C"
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
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory limit"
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
           "options": "Value #E"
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
           "options": "Value #F"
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
         },
         {
          "matcher": {
           "id": "byName",
           "options": "pod"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&${namespace:queryparam}&${workload:queryparam}&${workload_kind:queryparam}&var-pod=${__data.fields.pod:percentencode}&${__url_time_range}"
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
        "y": 22
       },
       "id": 15,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": false,
          "displayName": "Compute"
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_encoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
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
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_decoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}) or -((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        }
       ],
       "title": "Ranks",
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
            "pod",
            "container",
            "node",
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
           "Value #A": 4,
           "Value #B": 5,
           "Value #C": 6,
           "Value #D": 7,
           "Value #E": 8,
           "Value #F": 9,
           "container": 1,
           "gpu": 3,
           "node": 2,
           "pod": 0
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
       "id": 16,
       "panels": [],
       "title": "The cards that it holds whole",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Time with a warp on an SM, averaged over SMs, over the interval (GPM). The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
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
         "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_sm_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (gputally_gpu_sm_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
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
       "description": "Time with tensor cores working, over the interval (GPM). The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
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
         "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_tensor_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (gputally_gpu_tensor_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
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
       "description": "Data sent over all NVLinks. The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "Bps"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 31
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
         "expr": "(max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_transmit_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval])) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (rate(gputally_gpu_nvlink_transmit_bytes_total{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}[$__rate_interval])) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "NVLink traffic sent",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "SM clock. The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "hertz"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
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
         "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_sm_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (gputally_gpu_sm_clock_hertz{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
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
       "description": "Power draw. The 32 lowest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "unit": "watt"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 39
       },
       "id": 21,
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
         "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_power_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (bottomk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (gputally_gpu_power_watts{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Power by card",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Die temperature. The 32 highest over the range.",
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
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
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
         "expr": "(max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1)) and on (cluster, node, gpu, uuid, namespace, pod, container) (topk by (cluster) (32, avg_over_time((max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}) * on (cluster, node, uuid) group_left (namespace, pod, container) topk by (cluster, node, uuid) (1, ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})) == 1))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{pod}} {{container}} GPU {{gpu}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Temperature",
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
       "id": 23,
       "panels": [],
       "title": "What is in its way",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Those that hurt its pods now. Health says what to do.",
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
         },
         {
          "matcher": {
           "id": "byName",
           "options": "reason"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Health",
              "url": "/d/gputally-health?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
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
        "y": 48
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
         "expr": "cluster:gputally_incident_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`, pod=~`${pod:regex}`}",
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
            "pod",
            "node",
            "gpu",
            "reason"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "gpu": 2,
           "node": 1,
           "pod": 0,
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
       "description": "When a finding that still counts first hit this container's own work.",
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
            "value": "Since"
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
        "w": 8,
        "x": 8,
        "y": 48
       },
       "id": 25,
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
         "expr": "(topk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container, reason) (gputally_container_fault_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))) * 1000",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Its own faults",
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
            "pod",
            "container",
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
           "Value": 5,
           "container": 1,
           "gpu": 3,
           "node": 2,
           "pod": 0,
           "reason": 4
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
       "description": "Why their compute use cannot be known.",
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
        "w": 8,
        "x": 16,
        "y": 48
       },
       "id": 26,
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
         "expr": "topk by (cluster) (200, (max by (cluster, node, gpu, uuid, namespace, pod, container, reason) (gputally_container_unmeasured{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`})) and on (cluster, namespace, pod) (cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Unmeasured containers",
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
            "pod",
            "container",
            "node",
            "gpu",
            "reason"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "container": 1,
           "gpu": 3,
           "node": 2,
           "pod": 0,
           "reason": 4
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
       "description": "A line while there is a suspicion. /api/v1/incidents has the evidence.",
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
        "w": 16,
        "x": 0,
        "y": 56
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
         "expr": "max by (cluster) (cluster:gputally_workload_suspected_hang:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "looks hung",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu) (cluster:gputally_workload_suspected_straggler:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "held back by {{node}} GPU {{gpu}}",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Suspected hang or straggler",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A pod can be in the queues of two schedulers.",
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
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 56
       },
       "id": 28,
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
         "expr": "group by (cluster, scheduler, queue) (cluster:gputally_workload_queue:group{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Its queues",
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
            "scheduler",
            "queue"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "queue": 1,
           "scheduler": 0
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
        "label": "Namespace",
        "multi": false,
        "name": "namespace",
        "options": [],
        "query": "label_values(cluster:gputally_namespace_gpus:chosen{cluster=~`${cluster:regex}`}, namespace)",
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
        "label": "Workload",
        "multi": false,
        "name": "workload",
        "options": [],
        "query": "label_values(cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}, workload)",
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
        "label": "Kind",
        "multi": true,
        "name": "workload_kind",
        "options": [],
        "query": "label_values(cluster:gputally_workload_gpus:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`}, workload_kind)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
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
        "label": "Pod",
        "multi": true,
        "name": "pod",
        "options": [],
        "query": "label_values(cluster:gputally_pod_info:chosen{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, workload=~`${workload:regex}`, workload_kind=~`${workload_kind:regex}`}, pod)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "current": {
         "text": "All",
         "value": "$__all"
        },
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 2,
        "includeAll": true,
        "label": "Node",
        "multi": true,
        "name": "node",
        "options": [],
        "query": "label_values(gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, pod=~`${pod:regex}`}, node)",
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
     "title": "gputally / Workload and pod",
     "uid": "gputally-workload",
     "version": 0
    }
