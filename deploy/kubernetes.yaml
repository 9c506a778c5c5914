# Three nodes on a PostgreSQL that you provide. Push the image to your registry and name it below. Then:
#   kubectl create secret generic pinchbot --from-env-file=.env    (DATABASE_URL, the bot tokens, a provider's key)
#   kubectl apply --filename kubernetes.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pinchbot
spec:
  # Every node reads and writes the config, the workspace and the rooms.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pinchbot
spec:
  replicas: 3
  # A new release may change the database under an old one.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: pinchbot
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pinchbot
    spec:
      automountServiceAccountToken: false
      # They would set variables that begin with PINCHBOT_.
      enableServiceLinks: false
      # Its first process then reaps what commands and the browser leave behind.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: pinchbot
      containers:
        - name: pinchbot
          image: registry.example.org/pinchbot:0.2.0
          envFrom:
            - secretRef:
                name: pinchbot
          env:
            - { name: PINCHBOT_HEALTH, value: "0.0.0.0:9090" }
            - { name: PINCHBOT_LOCAL, value: /tmp/node }
            - { name: PINCHBOT_LOG_FORMAT, value: json }
          ports:
            - { name: health, containerPort: 9090 }
            - { name: webhook, containerPort: 8787 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: home, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: home
          persistentVolumeClaim:
            claimName: pinchbot
        - name: tmp
          emptyDir: {}
---
# Only for a Telegram webhook, behind an ingress that ends TLS. Set webhookHost to 0.0.0.0.
apiVersion: v1
kind: Service
metadata:
  name: pinchbot
spec:
  selector:
    app.kubernetes.io/name: pinchbot
  ports:
    - { name: webhook, port: 80, targetPort: webhook }
